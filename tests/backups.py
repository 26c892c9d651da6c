"""For tests that back a site up and restore it."""

from django.apps import apps
from django.core.files.storage import default_storage
from django.core.management import call_command


def all_rows():
    """Read through the installed models, and so apart from how a backup reads them."""
    return {
        model._meta.label_lower: list(model._base_manager.order_by("pk").values())
        for model in apps.get_models(include_auto_created=True)
    }


def all_files(folder=""):
    try:
        folders, names = default_storage.listdir(folder)
    except FileNotFoundError:
        return {}
    found = {}
    for name in names:
        with default_storage.open(folder + name) as file:
            found[folder + name] = file.read()
    for name in folders:
        found |= all_files(f"{folder}{name}/")
    return found


def empty_the_database():
    call_command("flush", interactive=False, verbosity=0)
