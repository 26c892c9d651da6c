from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from annotation.text.counts import counted
from chainmark.management.base import (
    ChainmarkCommand,
    add_project_option,
    add_queue_option,
    find_project,
    positive,
)
from generation.catalogue import name_or_folder
from generation.engines.names import DEFAULT_MODEL
from generation.outcome import outcome_of
from generation.starting import start_generation


class Command(ChainmarkCommand):
    help = "Have a model write a chain for each question that lacks one from it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project_option(parser)
        parser.add_argument(
            "--model",
            type=name_or_folder,
            default=DEFAULT_MODEL,
            metavar="NAME",
            help="a name on the Hugging Face Hub, a trained model's name or a folder "
            "(default: %(default)s)",
        )
        parser.add_argument("--limit", type=positive, metavar="N", help="take at most N questions")
        add_queue_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        generation = start_generation(
            project=find_project(options["project"]),
            model=options["model"],
            limit=options["limit"],
            by=None,
            in_foreground=not options["queue"],
        )
        if not self.see_through(generation.job):
            return
        outcome = outcome_of(generation)
        self.stdout.write(
            f"{generation.model} wrote {counted(outcome.chains, 'chain')}, "
            f"{outcome.unparsed:,} of them unparsed."
        )
        if outcome.too_long:
            self.tell(f"Too long for this model: {counted(outcome.too_long, 'question')}.")
        if outcome.warned:
            self.tell(
                f"The model saw only part of the prompt for {counted(outcome.warned, 'question')}: "
                f"see {settings.SITE_URL}{generation.get_absolute_url()}"
            )
