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
from training.evaluation.forms import EvaluationForm
from training.evaluation.starting import start_evaluation
from training.models import Evaluation


class Command(ChainmarkCommand):
    help = "Measure a run on the test split, with every method that it supports and the baselines."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project_option(parser)
        parser.add_argument("--run", type=positive, metavar="ID", help="default: the latest")
        add_form_options(parser, EvaluationForm())
        parser.add_argument("--json", action="store_true", help="print the result as JSON")
        add_queue_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        check_options(form := EvaluationForm(options))
        runs, wanted = find_project(options["project"]).runs.order_by("pk"), options["run"]
        run = (runs.filter(pk=wanted) if wanted else runs.exclude(folder="")).last()
        if run is None:
            lack = f"no run {wanted}" if wanted else "no finished run. `chainmark train` makes one"
            raise Refusal(f"This project has {lack}.")
        evaluation = start_evaluation(
            run=run, by=None, in_foreground=not options["queue"], **form.arguments
        )
        is_done = self.see_through(evaluation.job)
        evaluation.refresh_from_db()
        if options["json"]:
            self.print_json(_described(evaluation))
        elif is_done:
            self._report(evaluation)

    def _report(self, evaluation: Evaluation) -> None:
        for title, figures in evaluation.sections:
            self.stdout.write(f"{title}: accuracy, its 95% interval, and beside few_shot")
            for method, each in figures:
                interval = "{:.1%} to {:.1%}".format(*each["interval"])
                verdict = each.get("against_few_shot", {}).get("verdict", "")
                unparsed = f"{each['unparsed']:,} unparsed"
                self.stdout.write(
                    f"  {method:<26}{each['accuracy']:>7.1%}  {interval:<17}{unparsed:<16}{verdict}"
                )
        if leaked := evaluation.leaked_count:
            self.stdout.write(f"Left out as leaked: {counted(leaked, 'test question')}.")


def _described(evaluation: Evaluation) -> dict[str, object]:
    return {
        "evaluation": evaluation.pk,
        "state": evaluation.job.state,
        "run": evaluation.run_id,
        "settings": evaluation.settings,
        "leaked": evaluation.leaked_count,
        **evaluation.report,
    }
