"""Time pages straight after bulk writes on PostgreSQL, and after ANALYZE. Exits with 1 on a miss.

    python -m benchmarks.bulk_writes --postgresql URL [--questions 2000] [--no-analyze]

Autovacuum is off, and the site starts with fresh statistics. Each write goes through the real
services and jobs, with a scripted engine for a model. Its pages are timed, the whole database is
analyzed, and they are timed again. A page's time is the median of five requests to the whole Django
stack in this process, after one to warm up.
"""

import argparse
import random
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from statistics import median
from typing import Any
from unittest.mock import patch

import django

from benchmarks.import_export import verdict
from benchmarks.lead_pages import REQUESTS, lead_pages, timed
from benchmarks.made_up import words
from benchmarks.servers import new_home

# For all of a write's pages together. It allows for noise.
HIGHEST_RATIO = 1.2
ALWAYS_TIMED = ["Overview", "Questions", "Chains", "Rounds"]
SERVER = "server:scripted"

Pages = dict[str, str]


def sql(statement: str) -> None:
    from django.db import connection

    with connection.cursor() as cursor:
        cursor.execute(statement)


def prepare(questions: int) -> tuple[Any, Any]:
    """A site with a run, and with so many questions that have no chain. Half are for testing."""
    from django.db import connection

    from annotation.models.questions import Question
    from annotation.models.snapshots import Selection
    from annotation.services.questions import add_questions
    from annotation.services.snapshots.writes import start_snapshot
    from benchmarks.made_up_site import Site
    from generation.models import Server
    from jobs.models import Job
    from tests.generation.fakes import work_through
    from training.services.runs import start_run

    for table in connection.introspection.table_names():
        sql(f'ALTER TABLE "{table}" SET (autovacuum_enabled = false)')
    site = Site(chance := random.Random(0))
    site.grow_to(site.size + 200)
    project = site.project
    snapshot = start_snapshot(project=project, selection=Selection(), by=None)
    work_through(snapshot.job)
    snapshot.refresh_from_db()
    run = start_run(project=project, method="multitask", snapshot=snapshot, by=None)
    run.folder = run.model_name = "never-trained"
    run.save()
    Job.objects.filter(run=run).update(state="done")

    splits = ["train", "test"] * (questions // 2)
    new = [Question(text=f"{words(chance, 10)}?", reference="no", split=split) for split in splits]
    add_questions(project, new)
    Server.objects.create(name="scripted", address="http://127.0.0.1/v1", model="scripted")
    sql("VACUUM ANALYZE")
    return site, run


def writes(site: Any, run: Any, questions: int) -> Iterator[tuple[str, Pages]]:
    """Do each bulk write, and yield its name with the pages that show it."""
    from django.urls import reverse

    from annotation.models.rounds import Round
    from annotation.services.rounds.writes import create_round, set_state
    from generation.services.generations import start_generation
    from jobs.services import cancel, retry
    from tests.generation.fakes import work_through
    from training.config import EvaluationConfig
    from training.services.evaluations import start_evaluation
    from training.services.scorings import start_scoring
    from training.services.suggesters import start_suggester

    def at(route: str, *arguments: Any, **query: Any) -> str:
        return reverse(route, args=[project.slug, *arguments], query=query)

    def finish(started: Any) -> Any:
        work_through(started.job)
        assert started.job.state == "done", started.job.failure
        return started

    project = site.project
    generation = start_generation(project=project, model=SERVER, by=None)
    pages = {
        "The generation": at("generation", generation.pk),
        "Generate": at("generate"),
        "The model's chains": at("chains", model=SERVER),
        "The round that takes them": at("round", site.batch.pk),
    }
    work_through(generation.job, chunks=generation.job.chunks.count() // 2)
    yield "Half-way through a generation", pages
    work_through(generation.job, chunks=generation.job.chunks.count() // 4)
    cancel(generation.job)
    yield "Cancelling it", pages
    retry(generation.job)
    finish(generation)
    yield "Finishing it", pages

    config = EvaluationConfig(server=SERVER, base_server=SERVER, skip_votes=True)
    evaluation = finish(start_evaluation(run=run, config=config, by=None))
    yield "An evaluation", {"The report": at("evaluation", evaluation.pk), "Models": at("runs")}

    scoring = finish(start_scoring(run=run, server=SERVER, by=None))
    yield "Scoring", {"The scoring": at("scoring", scoring.pk), "Review": at("review")}

    suggester = finish(
        start_suggester(project=project, model=SERVER, limit=questions // 5, by=None)
    )
    yield "Suggestions", {"The suggester": at("suggester", suggester.pk)}

    chains = list(project.chains.filter(model=SERVER).values_list("pk", flat=True))
    round = Round(project=project, kind=Round.Kind.BATCH, annotators_per_chain=3)
    set_state(create_round(round, chains=chains), Round.State.OPEN)
    pages = {"The round": at("round", round.pk), "Its chains": at("chains", round=round.pk)}
    yield "Opening a round", pages


def milliseconds(client: Any, pages: Pages) -> dict[str, float]:
    costs = {}
    for name, address in pages.items():
        assert client.get(address).status_code == 200, address
        seconds: list[float] = []
        for _ in range(REQUESTS):
            with timed(seconds):
                client.get(address)
        costs[name] = 1000 * median(seconds)
    return costs


def compare(questions: int, *, analyzes: bool) -> bool:
    django.setup()
    from django.test import Client

    from annotation.models.projects import Role
    from annotation.services.projects import add_roles
    from chainmark.bootstrap import prepare_home
    from tests.generation.fakes import ScriptedEngine

    prepare_home()
    site, run = prepare(questions)
    add_roles(project=site.project, user=site.lead, roles=[Role.ML])
    client = Client(HTTP_HOST="localhost")
    client.force_login(site.lead)
    usual = {name: address for name, address in lead_pages(site).items() if name in ALWAYS_TIMED}

    print(f"| Write | Pages | At once | After ANALYZE | Ratio | Worst page | {HIGHEST_RATIO} |")
    print("|---|---|---|---|---|---|---|")
    met = []
    with (
        patch("generation.engines.loader.OpenAIEngine", lambda *_: ScriptedEngine()),
        nullcontext() if analyzes else patch("jobs.table_statistics.analyze"),
    ):
        for write, own in writes(site, run, questions):
            at_once = milliseconds(client, usual | own)
            sql("ANALYZE")
            later = milliseconds(client, usual | own)
            ratio = sum(at_once.values()) / sum(later.values())
            worst, page = max((at_once[page] / later[page], page) for page in later)
            met.append(ratio <= HIGHEST_RATIO)
            print(
                f"| {write} | {len(later)} | {sum(at_once.values()):.0f} ms "
                f"| {sum(later.values()):.0f} ms | {ratio:.2f} | {page}, {worst:.2f} "
                f"| {verdict(met[-1])} |",
                flush=True,
            )
    return all(met)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--postgresql", required=True, metavar="URL", help="of a user with CREATEDB")
    add("--questions", type=int, default=2_000, help="to add to the site's own")
    add("--no-analyze", action="store_true", help="turn Chainmark's own ANALYZE off, as a control")
    options = parser.parse_args()
    if options.questions < 500:
        parser.error("--questions must be 500 or more")

    with new_home(options.postgresql):
        is_met = compare(options.questions, analyzes=not options.no_analyze)
    sys.exit(not is_met)


if __name__ == "__main__":
    main()
