"""What worked with a release works now. Mend a failure in the code, never in these files."""

import json
import re
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.conf import global_settings
from django.core.management import call_command

from accounts.models import User
from annotation.models.projects import Project
from tests import make
from tests.api import Caller
from tests.backups import all_files, all_rows
from tests.releases import surface
from training.models import Evaluation

# Each has its upgrade step in CHANGELOG.md.
DELIBERATE_BREAKS = {
    "1.0.0": [
        # A correction may be null, and is so by default.
        f"components/schemas/{schema}/properties/correction/{key}"
        for schema in ("Content", "Work")
        for key in ("$ref", "anyOf", "default")
    ]
    + [
        # The token limit is null by default, and may be higher.
        f"components/schemas/{schema}/properties/max_new_tokens/{key}"
        for schema in ("GenerationSettings", "GenerationSettingsRequest")
        for key in ("maximum", "type")
    ]
    + [
        # The switch has become the default, and the lengths are null to come from the data.
        f"components/schemas/{schema}/properties/{key}"
        for schema in ("Settings", "SettingsRequest")
        for key in ("right_answers_only", "max_prompt_tokens/type", "max_target_tokens/type")
    ]
}
REMOVED_FLAGS = {"1.0.0": ["train --right-answers-only", "train --no-right-answers-only"]}
# Its baseline failed, so these were wrong results. CHANGELOG.md has the upgrade step.
WITHDRAWN = re.compile(r"/against_few_shot/(difference|interval|p|verdict)$")


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.*.*/")), ids=lambda path: path.name)
def release(request):
    return request.param


def read(release, name):
    return json.loads((release / f"{name}.json").read_bytes())


def lost_from_export(release, tmp_path):
    call_command("export", "--project=trivia", "--output", file := tmp_path / "now.jsonl")
    old, new = (path.read_bytes().splitlines() for path in (release / "export.jsonl", file))
    assert old
    return list(surface.lost(list(map(json.loads, old)), list(map(json.loads, new))))


def use(run):
    if run.method == "verifier":
        call_command("score", "--project=trivia", f"--run={run.pk}")
        assert [each.job.state for each in run.scorings.all()] == ["done", "done"]
    else:
        flags = "--project=trivia --limit=1 --max-new-tokens=4 --engine=transformers"
        call_command("generate", f"--model={run.model_name}", *flags.split())
        assert run.project.chains.filter(model=run.model_name).count() == 1


def test_no_route_is_removed_or_changed(release):
    broken = surface.broken_routes(read(release, "openapi"), surface.openapi())
    assert sorted(broken) == sorted(DELIBERATE_BREAKS.get(release.name, []))


def test_no_command_or_flag_is_removed_or_changed(release):
    broken = surface.broken_flags(read(release, "commands"), surface.commands())
    assert list(broken) == REMOVED_FLAGS.get(release.name, [])


def test_every_setting_is_still_read(release):
    assert set(read(release, "variables")) <= set(surface.variables())


def test_its_export_imports_whole(db, release, tmp_path):
    call_command("import", release / "export.jsonl", "--project=trivia")
    assert lost_from_export(release, tmp_path) == []


def test_its_backup_restores_whole(transactional_db, release, tmp_path, settings):
    call_command("restore", release / "backup.zip")
    with ZipFile(release / "backup.zip") as backup:
        manifest = json.loads(backup.read("manifest.json"))
        assert all_files() == {key: backup.read(f"files/{key}") for key in manifest["files"]}
    own = ("accounts.", "annotation.", "generation.", "jobs.", "training.")
    sizes = {label: it["rows"] for label, it in manifest["tables"].items() if label.startswith(own)}
    assert list(surface.lost(sizes, {label: len(rows) for label, rows in all_rows().items()})) == []

    admin = User.objects.get(is_superuser=True)
    caller, listings = Caller(admin), read(release, "listings")
    now = {path: caller.get(path)["results"] for path in listings}
    changed = [place for place in surface.lost(listings, now) if not WITHDRAWN.search(place)]
    assert changed == []
    [report] = Evaluation.objects.values_list("report", flat=True)
    assert report["answers"]["multitask"]["against_few_shot"]["finding"] == "baseline_failed"
    assert lost_from_export(release, tmp_path) == []

    settings.PASSWORD_HASHERS = global_settings.PASSWORD_HASHERS
    assert admin.check_password(make.PASSWORD)
    project = Project.objects.get()
    assert project.runs.get(method="multitask").config.as_published == (release.name == "1.0.0")
    for run in project.runs.all():
        use(run)
