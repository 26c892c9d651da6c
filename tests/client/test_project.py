import json

import pytest
from datasets import ClassLabel, Dataset, Features, Value

from chainmark_client import WaitTimeout
from tests import make

pytestmark = pytest.mark.one_database

AWKWARD = 'Is {\u2028 a\x85line\u2029end,\r\n\t"NaN" \\u0041 or 日本語 🐧 e\u0301?'
ROWS = [
    {"id": "007", "question": AWKWARD, "reference_answer": None, "metadata": {"level": 1}},
    {
        "id": 9007199254740993,
        "question": "Can penguins fly?",
        "reference_answer": "no",
        "metadata": {"level": "hard", "seen": 2**70, "more": {"share": 0.1, "none": None}},
        "chain": {
            "text": f"{AWKWARD}\n\nSo the answer is yes. ",
            "steps": [AWKWARD],
            "answer": "yes",
            "settings": {"seed": 9007199254740993},
        },
        "annotations": [make.flawed(steps=[1]).model_dump() | {"labelled_by": "model"}],
    },
]


def test_text_and_ids_survive_rows_and_a_dataset(site, trivia):
    assert trivia.import_rows(iter(ROWS))["report"]["questions"]["new"] == 2
    snapshot = trivia.snapshot()
    rows = trivia.export_rows(snapshot=snapshot)
    assert [row["id"] for row in rows] == ["007", "9007199254740993"]
    for key in ("question", "reference_answer", "metadata"):
        assert [row[key] for row in rows] == [row[key] for row in ROWS]
    assert rows[1]["chain"].items() >= ROWS[1]["chain"].items()

    copy = site.create_project("copy", answer_kind="yes_no")
    copy.import_rows(trivia.export_dataset(snapshot=snapshot["id"]))
    assert copy.export_rows() == rows


def test_a_dataset_s_classes_are_imported_by_name(trivia):
    # By number, each would mean its opposite.
    features = Features(question=Value("string"), label=ClassLabel(names=["yes", "no"]))
    columns = {"question": ["Do owls fly?", "Do cats?", "Do ants?"], "label": [0, 1, -1]}
    trivia.import_rows(Dataset.from_dict(columns, features), split="test")
    rows = trivia.export_rows()
    assert [row["reference_answer"] for row in rows] == ["yes", "no", None]
    assert {row["split"] for row in rows} == {"test"}


def test_a_file_is_imported_with_options_and_a_conflict_is_warned_of(trivia, tmp_path, caplog):
    (file := tmp_path / "questions.csv").write_text("Title,answer\nDo owls fly?,no\n")
    options = {"mapping": {"question": "Title"}}
    assert trivia.import_file(file, dry_run=True, **options)["report"]["rows"] == 1
    assert trivia.list("questions") == []
    trivia.import_file(str(file), dry_run=False, **options)
    assert "Conflicts" not in caplog.text
    trivia.import_rows([{"question": "Do owls fly?", "answer": "yes", "share": float("nan")}])
    assert "stored data was kept: 1. The first: Line 1" in caplog.text
    assert [(q["reference"], q["metadata"]) for q in trivia.list("questions")] == [("no", {})]


def test_exports_come_as_rows_or_files_and_say_what_they_left_out(
    trivia, project, tmp_path, caplog
):
    make.annotation(make.chain(project))
    make.annotation(make.chain(project), make.flawed(answer="yes"))
    snapshot = trivia.snapshot()
    [pair] = trivia.export_rows("preference", snapshot=snapshot, conversational=True)
    assert pair["chosen"][0]["role"] == "assistant"
    [export] = trivia.list("exports")
    assert export["left_out"][0] in caplog.text

    saved = trivia.export_file(
        tmp_path / "pairs", "preference", snapshot=snapshot, conversational=True
    )
    assert json.loads(saved.read_bytes()) == pair
    with pytest.raises(ValueError, match="export_file"):
        trivia.export_rows("csv")
    with pytest.raises(ValueError, match="takes no state"):
        trivia.export_rows(state="accepted")
    with pytest.raises(ValueError, match="download"):
        trivia.get(f"exports/{export['id']}/download")
    assert len(trivia.list("snapshots")) == 1


def test_it_waits_until_a_round_is_annotated(trivia, project, annotator, clock):
    for _ in range(3):
        make.chain(project)
    round = trivia.open_round(chains={"size": 2})
    work, clock.meanwhile = clock.meanwhile, lambda: make.submitted(annotator)
    assert trivia.wait_for_round(round)["done"] == len(clock.pauses) == 2
    clock.meanwhile = work
    assert trivia.snapshot(rounds=[round])["counts"]["chains"] == 2


def test_it_says_why_a_round_cannot_finish_and_ends_when_it_is_closed(trivia, project):
    make.chain(project)
    round = trivia.open_round()
    with pytest.raises(WaitTimeout, match="Nobody may work in it yet"):
        trivia.wait_for_round(round["id"], timeout=0)
    trivia.post(f"rounds/{round['id']}/move", state="closed")
    assert trivia.wait_for_round(round, timeout=0)["done"] == 0


def test_a_qualification_is_waited_for_although_it_has_no_assignments(trivia, project):
    make.gold(project, 2)
    with pytest.raises(WaitTimeout):
        trivia.wait_for_round(make.qualification(project).pk, timeout=0)
