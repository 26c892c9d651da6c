from argparse import ArgumentParser, BooleanOptionalAction
from io import BytesIO
from pathlib import Path
from typing import Any

from annotation.models.crowd import Crowd, CrowdWorker
from annotation.rules.wording import counted
from annotation.services.crowd.pay import all_records, export_workers
from annotation.services.crowd.writes import (
    SETTINGS,
    crowd_of,
    make_resume_link,
    save_crowd,
    stop_worker,
)
from annotation.services.rounds.quota import places_left
from annotation.web.crowd.serializers import CrowdSerializer, CrowdWorkerSerializer
from chainmark.management.base import (
    ChainmarkCommand,
    add_project_option,
    find_project,
    find_row,
    positive,
)
from chainmark.management.output import check_destination, save_file
from refusals import Refusal


class Command(ChainmarkCommand):
    help = "Make, change or print a round's link for a hired crowd, or write out its workers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project_option(parser)
        parser.add_argument("--round", type=positive, required=True, metavar="ID")
        parser.add_argument("--max-workers", type=positive, metavar="N")
        parser.add_argument("--chains-per-worker", type=positive, metavar="N")
        parser.add_argument("--id-parameter", metavar="NAME", help="default: PROLIFIC_PID")
        for code in ("completion", "screen-out", "partial"):
            parser.add_argument(f"--{code}-code", metavar="CODE", help="default: a random one")
        parser.add_argument(
            "--return-url", metavar="URL", help="with {code} and {id}; default: Prolific's"
        )
        parser.add_argument(
            "--open", dest="is_open", action=BooleanOptionalAction, help="let new workers start"
        )
        parser.add_argument("--output", type=Path, metavar="FILE", help="write the workers as CSV")
        parser.add_argument("--stop", metavar="WORKER", help="stop the worker with this id")
        result = parser.add_mutually_exclusive_group()
        result.add_argument(
            "--resume",
            metavar="WORKER",
            help="print a link at which this id moves to a new browser",
        )
        result.add_argument("--json", action="store_true", help="print the crowd and its workers")

    def handle(self, *, output: Path | None, stop: str | None, **options: Any) -> None:
        round = find_row(find_project(options["project"]).rounds.all(), options["round"])
        if output:
            check_destination(output, is_folder=False)
        given = {key: options[key] for key in [*SETTINGS, "is_open"] if options[key] is not None}
        crowd = crowd_of(round)
        if given or crowd is None:
            crowd = save_crowd(round, by=None, **given)
        if stop is not None:
            stop_worker(_find_worker(crowd, stop), by=None)
        if output:
            save_file(BytesIO(export_workers(crowd, by=None)), output)

        if options["resume"] is not None:
            self.stdout.write(make_resume_link(_find_worker(crowd, options["resume"]), by=None).url)
        elif options["json"]:
            workers = CrowdWorkerSerializer(all_records(crowd), many=True)
            self.print_json({**CrowdSerializer(crowd).data, "workers": workers.data})
        elif not output:
            self.stdout.write(crowd.link)
            self.tell(
                f"The link is {'open' if crowd.is_open else 'closed'}, with "
                f"{counted(places_left(crowd), 'place')} left. The completion code is "
                f"{crowd.completion_code}, the screen-out code {crowd.screen_out_code}, and the "
                f"partial code {crowd.partial_code}."
            )


def _find_worker(crowd: Crowd, platform_id: str) -> CrowdWorker:
    if worker := crowd.workers.exclude(platform_id="").filter(platform_id=platform_id).first():
        return worker
    raise Refusal(f"Nobody with the id “{platform_id}” has started in {crowd.round}.")
