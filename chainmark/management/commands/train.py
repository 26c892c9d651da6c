from argparse import ArgumentParser
from typing import Any

from accounts.refusal import Refusal
from annotation.text.counts import counted
from chainmark.management.base import (
    ChainmarkCommand,
    add_form_options,
    add_project_option,
    add_queue_option,
    check_options,
    find_project,
    positive,
)
from generation.catalogue import name_or_folder
from generation.folders import local_copy
from generation.starting import DEFAULT_MODEL
from training.examples import Method
from training.forms import SettingsForm
from training.models import Run
from training.starting import start_run


class Command(ChainmarkCommand):
    help = "Fine-tune a model on a snapshot, by default a new one of everything that counts."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project_option(parser)
        parser.add_argument("--method", required=True, choices=[each.value for each in Method])
        parser.add_argument(
            "--model",
            type=name_or_folder,
            default=DEFAULT_MODEL,
            metavar="NAME",
            help="the base model: a name on the Hugging Face Hub, a trained model's name or a "
            "folder (default: %(default)s)",
        )
        parser.add_argument("--snapshot", type=positive, metavar="ID", help="train on this one")
        add_form_options(parser, SettingsForm())
        parser.add_argument("--json", action="store_true", help="print the result as JSON")
        add_queue_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        check_options(settings := SettingsForm(options))
        project = find_project(options["project"])
        snapshot = project.snapshots.filter(pk=options["snapshot"]).first()
        if options["snapshot"] and not snapshot:
            raise Refusal(f"This project has no snapshot {options['snapshot']}.")
        run = start_run(
            project=project,
            method=Method(options["method"]),
            model=options["model"],
            snapshot=snapshot,
            config=settings.config,
            seed=settings.chosen_seed,
            by=None,
            in_foreground=not options["queue"],
        )
        is_done = self.see_through(run.job)
        run = project.runs.get(pk=run.pk)
        if options["json"]:
            self.print_json(_described(run))
        elif is_done:
            self._report(run)

    def _report(self, run: Run) -> None:
        self.stdout.write(
            f"{run} learned from {counted(run.example_count, 'example')} "
            f"({run.truncated_count:,} truncated) in {counted(run.job.total, 'step')}. "
            f"The loss went from {run.first_loss:.2f} to {run.last_loss:.2f}.\n"
            f"The model is in {local_copy(run.folder)}"
        )
        if run.writes_chains:
            self.tell(
                f"Use it with: chainmark generate --project {run.project.slug} "
                f"--model {run.model_name}"
            )


def _described(run: Run) -> dict[str, object]:
    return {
        "run": run.pk,
        "state": run.job.state,
        "method": run.method,
        "model": run.model_name or None,
        "path": str(local_copy(run.folder)) if run.folder else None,
        "base_model": run.base_model,
        "base_revision": run.base_revision or None,
        "snapshot": run.snapshot_id,
        "snapshot_sha256": run.snapshot.sha256 or None,
        "settings": run.settings,
        "seed": run.seed,
        "examples": run.example_count,
        "truncated": run.truncated_count,
        "steps": run.job.total,
        "losses": [{"step": step, "loss": loss} for step, loss in run.losses],
    }
