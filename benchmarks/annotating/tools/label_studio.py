"""Label Studio behind gunicorn, on PostgreSQL if there is a server."""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager

import psutil
from playwright.sync_api import Page

from benchmarks.annotating.client import Client
from benchmarks.annotating.environments import installed
from benchmarks.annotating.plan import Plan
from benchmarks.annotating.tools.base import Person, Tool
from benchmarks.annotating.work import Work
from benchmarks.label_studio import LabelStudio, label_studio
from benchmarks.made_up import TYPES, Line
from benchmarks.servers import new_database

VERSION = "1.23.2"
WORKERS = 3
STEPS = [1, 2, 3]


def _text_area(name: str, more: str = "") -> str:
    one_text = 'rows="3" maxSubmissions="1" editable="true" showSubmitButton="false"'
    return f'<TextArea name="{name}" toName="question" required="true" {one_text} {more}/>'


def _step(n: int) -> str:
    """Its text, the types, and a description for each type once that is chosen."""
    choices = "".join(f'<Choice value="{key}"/>' for key in TYPES)
    descriptions = "".join(
        f'<View visibleWhen="choice-selected" whenTagName="types_{n}" whenChoiceValue="{key}">'
        f"{_text_area(f'{key}_{n}')}</View>"
        for key in TYPES
    )
    return f"""
      <View className="step-{n}">
        <Text name="step_{n}" value="$step_{n}"/>
        <Choices name="types_{n}" toName="question" choice="multiple" showInline="true">
          {choices}
        </Choices>
        {descriptions}
      </View>"""


LABELLING = f"""
<View>
  <View className="question"><Text name="question" value="$question"/></View>
  {_text_area("subquestions")}
  {"".join(map(_step, STEPS))}
  <Choices name="clean" toName="question"><Choice value="no_error"/></Choices>
  {_text_area("correction", 'value="$original"')}
</View>
"""


class Project(Tool):
    name = "Label Studio"
    question_selector, key = ".question", "Control+Enter"

    def __init__(self, server: LabelStudio, chains: list[Line]) -> None:
        super().__init__(server.port, server.pid)
        self.server = server
        project, _ = server.call("/api/projects/", {"title": "Timed", "label_config": LABELLING})
        self.id = project["id"]
        server.call(f"/api/projects/{self.id}/import", list(map(as_task, chains)))
        view, _ = server.call("/api/dm/views/", {"project": self.id, "data": {"title": "All"}})
        self.view = view["id"]
        self.page = f"/projects/{self.id}/data?tab={self.view}&labeling=1"

    def sign_in(self, name: str) -> Person:
        client = Client(self.port)
        client.get("/user/signup/")
        account = {"email": f"{name}@example.com", "password": secrets.token_hex()}
        client.post_form("/user/signup/", account, {"X-CSRFToken": client.cookies["csrftoken"]})
        return Annotator(self, name, client)

    def enter(self, page: Page, work: Work) -> None:
        page.fill('textarea[name="subquestions"]', work.subquestions)
        page.check(f'.step-{work.step} input[name="{work.type}"]')
        page.fill(f'textarea[name="{work.type}_{work.step}"]', work.description)
        page.fill('textarea[name="correction"]', work.correction)
        page.locator(self.question_selector).click()

    def stored(self) -> list[Work]:
        users, _ = self.server.call("/api/users/")
        names = {user["id"]: user["email"].partition("@")[0] for user in users}
        tasks, _ = self.server.call(f"/api/projects/{self.id}/export?exportType=JSON")
        found = []
        for task in tasks:
            for annotation in task["annotations"]:
                values = {each["from_name"]: each["value"] for each in annotation["result"]}
                (step,) = [n for n in STEPS if f"types_{n}" in values]
                (type,) = values[f"types_{step}"]["choices"]
                found.append(
                    Work(
                        names[annotation["completed_by"]],
                        task["data"]["question"],
                        subquestions="\n".join(values["subquestions"]["text"]),
                        type=type,
                        step=step,
                        description="\n".join(values[f"{type}_{step}"]["text"]),
                        correction="\n".join(values["correction"]["text"]),
                    )
                )
        return found

    def web_processes(self) -> list[psutil.Process]:
        return self.process.children()


class Annotator(Person):
    tool: Project

    def open(self) -> None:
        project = self.tool.id
        # With filters in the body it would take no lock, and two people could get one task.
        path = f"/api/dm/actions?id=next_task&tabID={self.tool.view}&project={project}"
        task = json.loads(self.client.post_json(path, {"project": str(project)}))
        self.task = task["id"]
        self.question = task["data"]["question"]
        self.steps = [task["data"][f"step_{n}"] for n in STEPS]

    def submit_and_go_on(self, work: Work) -> None:
        fields = [
            ("subquestions", "textarea", {"text": [work.subquestions]}),
            (f"types_{work.step}", "choices", {"choices": [work.type]}),
            (f"{work.type}_{work.step}", "textarea", {"text": [work.description]}),
            ("correction", "textarea", {"text": [work.correction]}),
        ]
        result = [
            {"from_name": name, "to_name": "question", "type": kind, "value": value}
            for name, kind, value in fields
        ]
        path = f"/api/tasks/{self.task}/annotations?project={self.tool.id}"
        self.client.post_json(path, {"result": result, "lead_time": 60})
        self.open()


def as_task(line: Line) -> Line:
    answer, steps = line["chain"]["answer"], line["chain"]["steps"]
    texts = {"question": line["question"], "original": "\n".join([answer, *steps])}
    return {"data": texts | {f"step_{n}": step for n, step in zip(STEPS, steps, strict=True)}}


@contextmanager
def label_studio_project(plan: Plan, chains: list[Line]) -> Iterator[Tool]:
    environment = installed(plan.environments, "label-studio", VERSION, "gunicorn")
    with (
        new_database(plan.postgresql) as database,
        label_studio(environment, database, workers=WORKERS) as server,
    ):
        tool = Project(server, chains)
        yield tool
        tool.check()
