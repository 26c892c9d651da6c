"""The whole loop through the API, from a file of questions to a fine-tuned model's chains.

Usage: CHAINMARK_URL=... CHAINMARK_TOKEN=... python loop.py NEW_PROJECT QUESTIONS [MODEL]
"""

import os
import sys
import time
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

import requests

slug, questions, model = [*sys.argv[1:], "google/flan-t5-base"][:3]
project = f"{os.environ['CHAINMARK_URL'].rstrip('/')}/api/v1/projects/{slug}/"
session = requests.Session()
session.headers["Authorization"] = f"Bearer {os.environ['CHAINMARK_TOKEN']}"


def call(method: str, path: str, **options: Any) -> requests.Response:
    reply = session.request(method, urljoin(project, path), **options)
    if not reply.ok:
        sys.exit(reply.json()["error"]["message"])
    return reply


def post(path: str, **body: Any) -> Any:
    return call("POST", path, json=body).json()


def finish(kind: str, **options: Any) -> Any:
    """Start a job, wait for it, and return what it made."""
    made = call("POST", f"{kind}/", **options).json()
    while made["job"]["state"] in ("waiting", "running"):
        time.sleep(1)
        made = call("GET", f"{kind}/{made['id']}/").json()
    if made["job"]["state"] != "done":
        sys.exit(made["job"]["failure"] or "The job was cancelled.")
    return made


def judge(chain: dict[str, Any]) -> dict[str, Any]:
    """Ask the person at the terminal."""
    print(f"\n{chain['question']}\n{chain['answer']}:", *chain["steps"], chain["text"])
    work: dict[str, Any] = {"subquestions": [input("A subquestion: ")]}
    if fault := input("Which fact is wrong? Leave it empty for no error: "):
        steps, answer = [input("The right explanation: ")], input("The right answer: ")
        work["errors"] = [{"type": "factual_error", "description": fault}]
        return work | {"correction": {"answer": answer, "steps": steps}}
    unchanged = {"answer": chain["answer"], "steps": chain["steps"]}
    return work | {"no_error": True, "correction": unchanged}


# A site admin who makes a project holds every role in it.
post("../", slug=slug, name=slug, answer_kind="yes_no")
finish("imports", files={"file": (Path(questions).name, Path(questions).read_bytes())})
finish("generations", json={"model": model, "limit": 3})

pilot = post("rounds/", kind="pilot")["id"]
post(f"rounds/{pilot}/move/", state="open")
while draft := post("drafts/claim/")["draft"]:
    work, key, version = judge(draft["chain"]), draft["key"], draft["version"]
    post(f"drafts/{key}/submit/", work=work, version=version, confirmed=["thin_description"])

print(post(f"annotations/accept/?round={pilot}"))
post(f"rounds/{pilot}/move/", state="closed")
print(call("GET", f"rounds/{pilot}/figures/").json()["error_types"])

snapshot = finish("snapshots", json={"selection": {"state": "accepted"}})["id"]
export = finish("exports", json={"snapshot": snapshot, "format": "preference"})["id"]
Path(f"{slug}.jsonl").write_bytes(call("GET", f"exports/{export}/download/").content)

training = {"method": "multitask", "base_model": model, "settings": {"max_steps": 3}}
trained = finish("runs", json=training | {"snapshot": snapshot})["model_name"]
finish("generations", json={"model": trained, "limit": 1})
print(call("GET", "chains/", params={"model": trained}).json()["results"][0]["text"])
