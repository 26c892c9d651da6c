"""The database's tables as its migrations left them, whatever the models look like by now."""

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.migrations.state import ProjectState
from django.db.models import Model

from annotation.models.search_index import create_search_indexes, drop_search_indexes

Migrations = set[tuple[str, str]]
# By label, such as "jobs.job".
Tables = dict[str, type[Model]]


def applied_migrations() -> Migrations:
    installed = MigrationLoader(None).migrated_apps
    return {
        key for key in MigrationRecorder(connection).applied_migrations() if key[0] in installed
    }


def are_known(migrations: Migrations) -> bool:
    loader = MigrationLoader(None)
    squashed = [key for each in loader.disk_migrations.values() for key in each.replaces]
    return migrations <= {*loader.disk_migrations, *squashed}


def present_tables() -> Tables:
    loader = MigrationLoader(connection)
    applied = [key for key in loader.graph.nodes if key in loader.applied_migrations]
    models = loader.project_state(applied).apps.get_models(include_auto_created=True)
    return {
        model._meta.label_lower: model
        for model in sorted(models, key=lambda model: model._meta.label_lower)
        if model._meta.managed and not model._meta.proxy
    }


def rebuild(tables: Tables, migrations: Migrations) -> None:
    """Drop the tables, and make them anew with just these migrations."""
    drop_search_indexes()
    with connection.schema_editor() as editor:
        for model in tables.values():
            # The table of a many-to-many field goes with its model.
            if not model._meta.auto_created:
                editor.delete_model(model)

    # Django chooses between a squashed migration and its parts by what is recorded as applied.
    recorder = MigrationRecorder(connection)
    recorder.ensure_schema()
    recorder.flush()
    for app, name in migrations:
        recorder.record_applied(app, name)
    executor = _executor()
    recorder.flush()

    loader = executor.loader
    everything = executor.migration_plan(loader.graph.leaf_nodes(), clean_start=True)
    plan = [
        (migration, False)
        for migration, _ in everything
        if (migration.app_label, migration.name) in loader.applied_migrations
    ]
    executor.migrate([], plan, ProjectState(real_apps=loader.unmigrated_apps))


def migrate_forward() -> None:
    executor = _executor()
    if plan := executor.migration_plan(executor.loader.graph.leaf_nodes()):
        executor.migrate([], plan)
        # With nothing left to apply, it adds the new models' content types and permissions.
        call_command("migrate", interactive=False, verbosity=0)
    call_command("createcachetable", verbosity=0)
    create_search_indexes()


def _executor() -> MigrationExecutor:
    def after(action: str, *_: object) -> None:
        # These migrations share one transaction, and PostgreSQL alters no table while checks of
        # its keys are pending.
        if action == "apply_success":
            connection.check_constraints()

    return MigrationExecutor(connection, after)
