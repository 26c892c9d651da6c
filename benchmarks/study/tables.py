"""The study's results as Markdown."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.study.plan import SET_UPS

# Joshi et al. (2023), in per cent: answers, and accuracy in error detection.
PUBLISHED = {
    "few_shot": "67.4 ± 2.6",
    "multitask": "66.2 ± 0.7",
    "weighted_self_consistency": "61.1 ± 1.5",
    "refinement": "61.9 ± 3.3",
}
PUBLISHED_DETECTION = {"few_shot": "30.2", "multitask": "74.0"}
ANSWERING = ["multitask", "self_consistency", "weighted_self_consistency", "refinement"]


def validation_table(results: Path) -> str:
    rows = []
    for name, result in _results(results, "validation"):
        answers, method = result["answers"], result["run"]["method"]
        detector = result["error_detection"][method]
        rows.append(
            [
                f"`{name}`",
                _points(answers["few_shot"]["accuracy"]),
                _points(answers[method]["accuracy"]),
                _points(detector["balanced_accuracy"]),
                f"{detector['auroc']:.2f}",
            ]
        )
    return _table(["Set-up", "4-shot", "Answers", "Balanced accuracy", "AUROC"], rows)


def test_table(results: Path) -> str:
    rows, shown = [], set()
    for name, result in _results(results, "test"):
        model = Path(result["run"]["base_model"]).name
        if not shown:
            rows.append(["No model", "`majority`, `always_error`", *_cells(result, "majority")])
        if model not in shown:
            rows.append([model, "`few_shot`", *_cells(result, "few_shot")])
            shown.add(model)
        for method in filter(result["answers"].__contains__, ANSWERING):
            rows.append([f"`{name}`", f"`{method}`", *_cells(result, method)])
    head = ["Set-up", "Method", "Answers", "Against 4-shot", "Published"]
    return _table([*head, "Detection", "Published", "Balanced", "AUROC"], rows)


def _cells(result: dict[str, Any], method: str) -> list[str]:
    answers = result["answers"][method]
    cells = [_points(answers["accuracy"]), "", PUBLISHED.get(method, "")]
    if method in ANSWERING:
        paired = answers["against_few_shot"]
        ends = [f"{each * 100:+.1f}" for each in (paired["difference"], *paired["interval"])]
        cells[1] = "{} ({} to {})".format(*ends).replace("-", "−")
    detector = result["error_detection"].get("always_error" if method == "majority" else method)
    if not detector:
        return [*cells, "", "", "", ""]
    auroc = f"{detector['auroc']:.2f}"
    if method != "majority":
        auroc += " ({:.2f} to {:.2f})".format(*detector["auroc_interval"])
    accuracy, balanced = _points(detector["accuracy"]), _points(detector["balanced_accuracy"])
    return [*cells, accuracy, PUBLISHED_DETECTION.get(method, ""), balanced, auroc]


def _results(folder: Path, split: str) -> Iterator[tuple[str, dict[str, Any]]]:
    for name in SET_UPS:
        if (file := folder / f"{name}.{split}.json").exists():
            yield name, json.loads(file.read_text())


def _points(share: float) -> str:
    return f"{share * 100:.1f}"


def _table(head: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows])
