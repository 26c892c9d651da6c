"""Time import and export as ratios within one run. Exits with 1 if a target is missed.

    python benchmarks/import_export.py [--chains 100000] [--label-studio VENV] [--postgresql URL]

The chains are made up here, from a seed. Both tools run on SQLite in temporary folders, or with
--postgresql in temporary databases on that server. Chainmark's times are those of whole commands,
start-up included. Label Studio's are those of one request to a server that is already up.
"""

import argparse
import json
import os
import random
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import unquote, urlsplit

import psycopg2

MOST_GROWTH = 12
MOST_MIB = 200
LEAST_SPEED_UP = {"import": 2, "export": 20}
# One for each kind of writer.
OTHER_FORMATS = ["huggingface", "csv", "preference"]

TYPES = ["factual_error", "missing_facts", "irrelevant_facts", "logical_inconsistency"]
WORDS = [a + b + c for a in "bdfgklmnprst" for b in "aeiou" for c in ("n", "st", "ver", "ling")]

Line = dict[str, Any]


def made_up(count: int, *, annotated: bool) -> Iterator[Line]:
    """Lines of the `chainmark` format: a question and a chain of three steps each."""
    chance = random.Random(0)

    def words(length: int) -> str:
        return " ".join(chance.choices(WORDS, k=length)).capitalize()

    for number in range(count):
        steps = [f"{words(14)}." for _ in range(3)]
        line: Line = {
            "id": str(number),
            "question": f"{words(10)}?",
            "reference_answer": "no",
            "chain": {"model": "made-up", "answer": "yes", "steps": steps},
        }
        if annotated:
            error = {"type": chance.choice(TYPES), "steps": [3], "description": f"{words(20)}."}
            annotation = {
                "annotator": f"made-up-{number % 10}",
                "labelled_by": "model",
                "subquestions": [f"{words(7)}?" for _ in range(2)],
                "errors": [error],
                "correction": {"answer": "no", "steps": [*steps[:2], f"{words(14)}."]},
            }
            line["annotations"] = [annotation]
        yield line


@contextmanager
def new_database(server: str) -> Iterator[str]:
    """Yield the URL of an empty database on a PostgreSQL server, or nothing if there is none."""
    if not server:
        yield ""
        return
    name = f"benchmark_{secrets.token_hex(4)}"
    with closing(psycopg2.connect(server)) as connection:
        connection.autocommit = True
        connection.cursor().execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(server)._replace(path=f"/{name}").geturl()
        finally:
            connection.cursor().execute(f"DROP DATABASE {name} WITH (FORCE)")


# Chainmark


@dataclass(frozen=True)
class Cost:
    seconds: float
    mib: float


def chainmark(home: Path, database: str, *arguments: str | Path) -> Cost:
    """Run a command in a home of its own, and never on the database of a real site."""
    environment = {"CHAINMARK_HOME": str(home), "DATABASE_URL": database}
    command = [sys.executable, "-P", "-m", "chainmark", *map(str, arguments)]
    with (home / "log").open("w") as log:
        started = time.perf_counter()
        process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
    if status:
        sys.exit((home / "log").read_text())
    return Cost(seconds, usage.ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10))


def measure(count: int, server: str, *, annotated: bool) -> dict[str, Cost]:
    """Import into an empty project. If it is annotated, export it and convert that snapshot."""
    with TemporaryDirectory() as folder, new_database(server) as database:
        home, source = Path(folder), Path(folder, "in.jsonl")
        # A first command makes the database, which is no part of an import's cost.
        source.write_text('{"question": "Ready?"}\n')
        run = partial(chainmark, home, database)
        run("import", source, "--project", "first")
        with source.open("w") as file:
            file.writelines(json.dumps(line) + "\n" for line in made_up(count, annotated=annotated))

        costs = {"import": run("import", source, "--project", "timed")}
        if annotated:
            export = partial(run, "export", "--project", "timed", "--output")
            costs["export"] = export(home / "out.jsonl")
            with (home / "out.jsonl").open("rb") as lines:
                assert sum(len(json.loads(line)["annotations"]) for line in lines) == count
            for format in OTHER_FORMATS:
                costs[f"to {format}"] = export(home / format, "--snapshot=1", "--format", format)
        return costs


# Label Studio

LABELLING = f"""
<View>
  <Text name="question" value="$question"/>
  <Paragraphs name="chain" value="$steps" nameKey="number" textKey="text"/>
  <TextArea name="subquestions" toName="question"/>
  <Choices name="type" toName="question">
    {"".join(f'<Choice value="{key}"/>' for key in TYPES)}
  </Choices>
  <Number name="step" toName="question"/>
  <TextArea name="description" toName="question"/>
  <TextArea name="correction" toName="question"/>
</View>
"""
NO_OUTSIDE_CALLS = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
}


def as_task(line: Line) -> Line:
    """The same content, as Label Studio takes it."""
    steps = [{"number": str(n), "text": step} for n, step in enumerate(line["chain"]["steps"], 1)]
    question = {key: line[key] for key in ("id", "question", "reference_answer")}
    task = {"data": {**question, **line["chain"], "steps": steps}, "annotations": []}
    for annotation in line.get("annotations", []):
        (error,), correction = annotation["errors"], annotation["correction"]
        fields = [
            ("subquestions", "textarea", {"text": annotation["subquestions"]}),
            ("type", "choices", {"choices": [error["type"]]}),
            ("step", "number", {"number": error["steps"][0]}),
            ("description", "textarea", {"text": [error["description"]]}),
            ("correction", "textarea", {"text": [correction["answer"], *correction["steps"]]}),
        ]
        result = [
            {"from_name": name, "to_name": "question", "type": kind, "value": value}
            for name, kind, value in fields
        ]
        task["annotations"] = [{"result": result}]
    return task


@dataclass(frozen=True)
class LabelStudio:
    port: int
    token: str

    def call(self, path: str, body: object = None) -> tuple[Any, float]:
        """Return the reply, and the seconds from sending to its last byte."""
        content = None if body is None else json.dumps(body).encode()
        headers = {"Authorization": f"Token {self.token}", "Content-Type": "application/json"}
        connection = HTTPConnection("127.0.0.1", self.port, timeout=3600)
        started = time.perf_counter()
        connection.request("POST" if content else "GET", path, content, headers)
        response = connection.getresponse()
        reply, seconds = response.read(), time.perf_counter() - started
        connection.close()
        if response.status >= 300:
            sys.exit(f"Label Studio answered {path} with {response.status}: {reply[:1000]!r}")
        return json.loads(reply), seconds

    def fill(self, count: int, *, annotated: bool) -> tuple[str, float]:
        """Import into a new project. Return its path, and the import's seconds."""
        project, _ = self.call("/api/projects/", {"title": "Timed", "label_config": LABELLING})
        path = f"/api/projects/{project['id']}"
        tasks = [as_task(line) for line in made_up(count, annotated=annotated)]
        reply, seconds = self.call(f"{path}/import", tasks)
        assert reply["task_count"] == count, reply
        return path, seconds

    def time_export(self, count: int) -> float:
        path, _ = self.fill(count, annotated=True)
        tasks, seconds = self.call(f"{path}/export?exportType=JSON")
        assert sum(len(task["annotations"]) for task in tasks) == count
        return seconds


def database_settings(database: str) -> dict[str, str]:
    if not database:
        return {}
    url = urlsplit(database)
    return {
        "DJANGO_DB": "postgresql",
        "POSTGRE_HOST": url.hostname or "",
        "POSTGRE_PORT": str(url.port or 5432),
        "POSTGRE_USER": unquote(url.username or ""),
        "POSTGRE_PASSWORD": unquote(url.password or ""),
        "POSTGRE_NAME": url.path.removeprefix("/"),
    }


@contextmanager
def label_studio(environment: Path, database: str) -> Iterator[LabelStudio]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port, token = free.getsockname()[1], secrets.token_hex(20)
    with TemporaryDirectory() as folder, (log := Path(folder, "log")).open("w") as output:
        command = [
            *(str(environment.resolve() / "bin" / "label-studio"), "start", "--no-browser"),
            *("--internal-host", "127.0.0.1", "--port", str(port), "--data-dir", folder),
            *("--username", "benchmark@example.com", "--password", secrets.token_hex()),
            *("--user-token", token, "--enable-legacy-api-token"),
        ]
        settings = {"PATH": os.environ["PATH"], "HOME": folder, "PYTHONUNBUFFERED": "1"}
        settings |= NO_OUTSIDE_CALLS | database_settings(database)
        server = subprocess.Popen(command, env=settings, cwd=folder, stdout=output, stderr=output)
        try:
            deadline = time.monotonic() + 600
            while f"http://127.0.0.1:{port}/" not in log.read_text():
                if server.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"Label Studio did not start.\n{log.read_text()}")
                time.sleep(1)
            running = LabelStudio(port, token)
            running.time_export(10)  # Its first requests load much of its code.
            yield running
        finally:
            server.terminate()
            server.wait()


# The comparisons


def scaling(chains: int, small: dict[str, Cost], large: dict[str, Cost]) -> bool:
    print(f"\n| Annotated chains | {chains // 10:,} | {chains:,} | Ratio | Peak memory | Target |")
    print("|---|---|---|---|---|---|")
    met = []
    for work, cost in large.items():
        ratio = cost.seconds / small[work].seconds
        met.append(ratio <= MOST_GROWTH and cost.mib < MOST_MIB)
        print(
            f"| {work} | {small[work].seconds:.1f} s | {cost.seconds:.1f} s | {ratio:.1f} "
            f"| {cost.mib:.0f} MiB | {MOST_GROWTH} and {MOST_MIB} MiB: {verdict(met[-1])} |"
        )
    return all(met)


def side_by_side(chains: int, export: Cost, environment: Path, server: str) -> bool:
    annotations = chains // 10
    ours = measure(chains, server, annotated=False) | {"export": export}
    start_up = measure(1, server, annotated=False)["import"].seconds
    with new_database(server) as database, label_studio(environment, database) as peer:
        # Export first, while its database holds nothing else, as Chainmark's did.
        theirs = {"export": peer.time_export(annotations)}
        _, theirs["import"] = peer.fill(chains, annotated=False)

    print("\n| Work | Chainmark | Label Studio | Times as fast | Target |\n|---|---|---|---|---|")
    met = []
    for work, size in [
        ("import", f"{chains:,} chains"),
        ("export", f"{annotations:,} annotations"),
    ]:
        speed_up = theirs[work] / ours[work].seconds
        met.append(speed_up >= LEAST_SPEED_UP[work])
        print(
            f"| {work} {size} | {ours[work].seconds:.1f} s | {theirs[work]:.1f} s "
            f"| {speed_up:.1f} | {LEAST_SPEED_UP[work]}: {verdict(met[-1])} |"
        )
    print(f"\nChainmark's times include about {start_up:.1f} s of start-up, Label Studio's none.")
    return all(met)


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--chains", type=int, default=100_000, help="the larger of the two sizes")
    parser.add_argument("--label-studio", type=Path, help="a virtual environment that has it")
    parser.add_argument("--postgresql", default="", metavar="URL", help="of a user with CREATEDB")
    options = parser.parse_args()
    if options.chains < 10:
        parser.error("--chains must be 10 or more")
    if options.label_studio and not (options.label_studio / "bin" / "label-studio").exists():
        parser.error(f"{options.label_studio} has no bin/label-studio")

    chains, server = options.chains, options.postgresql
    small, large = (measure(n, server, annotated=True) for n in (chains // 10, chains))
    met = [scaling(chains, small, large)]
    if options.label_studio:
        met.append(side_by_side(chains, small["export"], options.label_studio, server))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
