"""Repeat the study on StrategyQA, and print its tables.

    python -m benchmarks.study DATA

DATA holds study/strategyqa_train.jsonl, study/strategyqa_eval.jsonl and strategyqa/dev.json.
Each result is a file, written as it arrives. Started again, the script does only what is missing,
and an interrupted run goes on from its checkpoint.
"""

import json
import os
import subprocess
import sys
import time
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any

import platformdirs

from benchmarks.study.plan import SET_UPS, TESTED, SetUp
from benchmarks.study.tables import test_table, validation_table

FILES = {
    "study/strategyqa_train.jsonl": "train",
    "strategyqa/dev.json": "test",
    "study/strategyqa_eval.jsonl": "test",
}
# The rest of a report is long, or quotes the data.
KEPT_OF_A_RUN = [
    *("method", "base_model", "base_revision", "settings", "seed", "hardware", "examples"),
    *("truncated", "steps", "kept_step", "validation_losses"),
]
KEPT_OF_A_REPORT = ["settings", "leaked", "computed_with", "tuning", "answers", "error_detection"]


class Home:
    """A Chainmark home for one base model, so that two can be at work at once."""

    def __init__(self, folder: Path, data: Path) -> None:
        self.folder = folder
        if not (imported := folder / "imported").exists():
            for file, split in FILES.items():
                self.chainmark(f"import --split {split}", str(data / file))
            imported.touch()

    def chainmark(self, command: str, *more: str) -> str:
        environment = os.environ | {"CHAINMARK_HOME": str(self.folder)}
        environment.pop("DATABASE_URL", None)
        words = [sys.executable, "-m", "chainmark", *command.split(), *more, "--project", "study"]
        done = subprocess.run(words, env=environment, stdout=subprocess.PIPE, check=False)
        if done.returncode:
            sys.exit(f"chainmark {command} ended with status {done.returncode}.")
        return done.stdout.decode()

    def trained(self, name: str, set_up: SetUp) -> dict[str, Any]:
        """A run that is done only gives its result again."""
        if not (number := self.folder / f"{name}.begun").exists():
            # Queued only to learn its number, under which it can be resumed.
            flags = f"--method {set_up.method} {set_up.switches} {set_up.effort}"
            queued = self.chainmark(f"train {flags} --queue --json", "--model", set_up.model)
            number.write_text(str(json.loads(queued)["run"]))
        return dict(json.loads(self.chainmark(f"train --resume {number.read_text()} --json")))

    def measure(self, name: str, set_up: SetUp, split: str) -> dict[str, Any]:
        run = self.trained(name, set_up)
        # Set-ups are compared by their greedy answers, which saves most of the time.
        flags = set_up.judging + " --on-validation --samples 1" * (split == "validation")
        report = json.loads(self.chainmark(f"evaluate --run {run['run']} {flags} --json"))
        return {"run": {key: run[key] for key in KEPT_OF_A_RUN}} | {
            key: report[key] for key in KEPT_OF_A_REPORT
        }


def main() -> None:
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="*", choices=SET_UPS, metavar="NAME", default=SET_UPS)
    parser.add_argument("--results", type=Path, default=Path(__file__).parent / "results")
    parser.add_argument(
        "--work", type=Path, default=platformdirs.user_cache_path("chainmark-study")
    )
    parser.add_argument(
        "--full-size",
        metavar="MODEL",
        help="train the tested set-ups from this model under the gpu preset. Give new --results.",
    )
    options = parser.parse_args()

    options.results.mkdir(parents=True, exist_ok=True)
    wanted = [(name, "validation") for name in options.only if not options.full_size]
    wanted += [(name, "test") for name in options.only if name in TESTED]
    for name, split in wanted:
        if (result := options.results / f"{name}.{split}.json").exists():
            continue
        set_up = SET_UPS[name]
        if options.full_size:
            set_up = replace(set_up, model=options.full_size, effort="--preset gpu")
        print(f"{time.strftime('%H:%M')} {name}, for the {split} part", file=sys.stderr)
        home = Home(options.work / Path(set_up.model).name, options.data)
        result.write_text(json.dumps(home.measure(name, set_up, split), indent=1) + "\n")
    print(validation_table(options.results), test_table(options.results), sep="\n\n")


if __name__ == "__main__":
    main()
