"""Potato as `potato start` serves it. It keeps each person's work in a JSON file."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from playwright.sync_api import Page

from benchmarks.annotating.client import Client, Failed
from benchmarks.annotating.environments import installed
from benchmarks.annotating.plan import Plan
from benchmarks.annotating.tools.base import Person, Tool
from benchmarks.annotating.work import Work
from benchmarks.made_up import TYPES, Line
from benchmarks.servers import free_port, serving

VERSION = "2.12.1"
SCHEMES = [
    {
        "name": "subquestions",
        "description": "What must you know to answer it?",
        "annotation_type": "text",
        "multiline": True,
        "label_requirement": {"required": True},
    },
    {
        "name": "errors",
        "description": "What is wrong with each step?",
        "annotation_type": "trajectory_eval",
        "steps_key": "chain",
        "step_text_key": "says",
        "correctness_options": ["correct", "incorrect"],
        "error_types": TYPES,
        "severities": [],
        "show_score": False,
    },
    {
        "name": "clean",
        "description": "Or pass the chain",
        "annotation_type": "multiselect",
        "labels": ["no_error"],
    },
    {
        "name": "correction",
        "description": "Edit until it is right",
        "annotation_type": "text_edit",
        "source_field": "original",
        "show_diff": True,
    },
]
CONFIGURATION = {
    "annotation_task_name": "Timed",
    "annotation_schemes": SCHEMES,
    "task_dir": ".",
    "data_files": ["chains.jsonl"],
    "item_properties": {"id_key": "id", "text_key": "question"},
    "output_annotation_dir": "stored",
    "user_config": {"allow_all_users": True, "users": []},
    "require_password": False,
    "host": "127.0.0.1",
}


class Potato(Tool):
    name = "Potato"
    page, question_selector, key = "/annotate", "#text-content", "ArrowRight"

    def __init__(self, port: int, pid: int, folder: Path, items: list[Line]) -> None:
        super().__init__(port, pid)
        self.folder, self.items = folder, {item["id"]: item for item in items}

    def sign_in(self, name: str) -> Person:
        client = Client(self.port)
        client.post_form("/auth", {"email": name})
        return Annotator(self, name, client)

    def enter(self, page: Page, work: Work) -> None:
        step = f'[data-step="{work.step - 1}"]'
        page.fill("textarea.subquestions", work.subquestions)
        page.locator('[data-value="incorrect"]').nth(work.step - 1).click()
        page.select_option(f"select{step}", work.type)
        page.fill(f"textarea{step}", work.description)
        page.fill("#correction-editor", work.correction)
        # Its key does nothing inside a text field.
        page.locator("#correction-editor").blur()

    def stored(self) -> list[Work]:
        found = []
        for file in self.folder.glob("stored/*/user_state.json"):
            state = json.loads(file.read_text())
            for item, labels in state["instance_id_to_label_to_value"].items():
                values = {label["schema"]: value for label, value in labels}
                (error,) = [s for s in json.loads(values["errors"])["steps"] if s["correctness"]]
                found.append(
                    Work(
                        state["user_id"],
                        self.items[item]["question"],
                        subquestions=values["subquestions"],
                        type=error["error_type"],
                        step=error["step_index"] + 1,
                        description=error["rationale"],
                        correction=json.loads(values["correction"])["edited_text"],
                    )
                )
        return found

    def web_processes(self) -> list[psutil.Process]:
        return [self.process]


class Annotator(Person):
    tool: Potato

    def open(self) -> None:
        page = self.client.get("/annotate")
        if not (shown := re.search(r'<input[^>]* id="instance_id"[^>]* value="(\d+)"', page)):
            raise Failed(f"Potato showed no chain: {page[:500]}")
        self.item = self.tool.items[shown[1]]
        self.question = self.item["question"]
        self.steps = [step["says"] for step in self.item["chain"]]

    def submit_and_go_on(self, work: Work) -> None:
        steps: list[Line] = [{"step_index": n, "correctness": None} for n in range(len(self.steps))]
        error = {"correctness": "incorrect", "error_type": work.type, "rationale": work.description}
        steps[work.step - 1] |= error
        edit = {"edited_text": work.correction, "original_text": self.item["original"]}
        annotations = {
            "subquestions:text_box": work.subquestions,
            "errors:errors": json.dumps({"steps": steps}),
            "correction:correction": json.dumps(edit),
        }
        item = {"instance_id": self.item["id"]}
        self.client.post_json("/updateinstance", item | {"annotations": annotations})
        # As its page sends it. Without this header, it would render the next page twice.
        briefly = {"X-Potato-Navigation": "1"}
        self.client.post_json("/annotate", item | {"action": "next_instance"}, briefly)
        self.open()


def as_item(line: Line) -> Line:
    answer, steps = line["chain"]["answer"], line["chain"]["steps"]
    return {
        "id": line["id"],
        "question": line["question"],
        "chain": [{"says": step} for step in steps],
        "original": "\n".join([answer, *steps]),
    }


@contextmanager
def potato(plan: Plan, chains: list[Line]) -> Iterator[Tool]:
    environment = installed(plan.environments, "potato-annotation", VERSION)
    with TemporaryDirectory() as name:
        folder, port, items = Path(name), free_port(), list(map(as_item, chains))
        (folder / "chains.jsonl").write_text("\n".join(map(json.dumps, items)))
        # JSON is YAML too.
        (folder / "timed.yaml").write_text(json.dumps(CONFIGURATION | {"port": port}))
        start = [str(environment / "bin" / "potato"), "start", "timed.yaml"]
        with serving(start, {"PATH": os.environ["PATH"], "HOME": name}, folder, port) as pid:
            tool = Potato(port, pid, folder, items)
            yield tool
            tool.check()
