"""`python -m tests.releases.recording` keeps what this release promises, in a folder of its own.

All that the sample site holds is model-written, and marked so.
"""

import json
import os
import sys
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import django

# An invitation leaves its list when it expires, and a restore turns webhooks off.
PASSING = ["invitations/", "generations/models/", "webhooks/"]


def fill_site(scratch):
    from django.core.management import call_command

    from annotation.models.annotations import Annotation
    from annotation.models.questions import Question
    from annotation.services.annotations.work import Work
    from annotation.services.editor.submit import dispute
    from annotation.services.review.references import settle_reference
    from annotation.services.review.writes import correct
    from annotation.services.webhooks.writes import add_webhook, send_test
    from generation.models import Server
    from generation.registry.catalogue import add_trained_model
    from generation.registry.folders import store_folder
    from tests import imports, make, suggestions
    from tests.api_routes import NOWHERE, RECEIVER, annotate
    from tests.generation.fakes import tiny_gptj
    from tests.training.verifiers import tiny_bert

    def run(command):
        call_command(*command.split(), "--project=trivia")

    project, admin = make.project(), make.user("admin", is_superuser=True)
    lead, annotator = make.member(project, "lead", "ml"), make.annotator(project)
    ids = annotate(project, lead, annotator)
    at_odds = Annotation.objects.get(draft__key=ids["at_odds"])
    dispute(project, annotator.user, ids["at_odds"], reason="It may mean flying underwater.")
    settle_reference(at_odds.chain.question, reference="yes", reason="So it may.", by=lead)
    correct(at_odds, Work.of(make.flawed(answer="yes")), revision=1, comment="Step 2.", by=lead)

    own_type = {"key": "bad_sum", "name": "Bad sum", "definition": "It does not add up."}
    error = {"type": "bad_sum", "steps": [0, 2], "description": "=1+1 is not 3, nor «三».\nNo."}
    revised = imports.annotation(
        annotator="a1",
        errors=[error],
        state="accepted",
        final=True,
        revisions=[imports.annotation()],
    )
    lines = [
        imports.line(revised, id="007", facts=["Penguins swim."], error_types=[own_type]),
        imports.line(imports.annotation(), question="Can an émeu fly?", split="test"),
        {
            "question": "Do owls hunt?",
            "passages": [{"title": "Owls", "text": "Owls catch mice.\r\nSome catch fish."}],
            "metadata": {"topic": "birds", "level": 2},
        },
    ]
    imports.imported(project, imports.jsonl(*lines), "birds.jsonl")
    for rows in (Question.objects, Annotation.objects):
        rows.update(labelled_by="model")

    Server.objects.create(name="served", address=NOWHERE, model="some/model")
    store_folder(tiny_gptj(scratch / "tiny", n_embd=8, n_layer=1, rotary_dim=4), "models/tiny")
    add_trained_model(project=project, name="tiny", description="random", folder="models/tiny")
    store_folder(tiny_bert(scratch / "encoder"), "models/encoder")
    add_trained_model(project=project, name="bert", description="random", folder="models/encoder")
    suggestions.suggest(suggestions.suggester(project), [at_odds.chain])
    send_test(add_webhook(project, url=RECEIVER, by=lead))
    run("invite")
    run("train --method multitask --model tiny --max-steps 2")
    run("evaluate --samples 2 --engine transformers")
    run("score")
    run("train --method verifier --model bert --max-steps 2")
    run("score")
    run("train --method memory --model tiny --untrained")
    run("generate --model tiny --limit 1 --max-new-tokens 4 --engine transformers")
    run(f"export --format csv --output {scratch / 'trivia.csv'}")
    return admin


def listings(admin, schema):
    """The rows of each of the API's lists."""
    from tests.api import Caller

    caller = Caller(admin)
    paths = (
        path.removeprefix("/api/v1").replace("{project}", "trivia") for path in schema["paths"]
    )
    wanted = (path for path in paths if "{" not in path and not path.endswith(tuple(PASSING)))
    replies = {path: caller.send("GET", path).json() for path in wanted}
    return {path: reply["results"] for path, reply in replies.items() if "results" in reply}


def record(folder, scratch):
    from django.conf import settings
    from django.core.management import call_command

    from chainmark.bootstrap import prepare_home
    from tests.releases import surface

    settings.ALLOWED_HOSTS = ["testserver"]
    prepare_home()
    admin, schema = fill_site(scratch), surface.openapi()
    folder.mkdir()
    call_command("export", "--project=trivia", "--output", folder / "export.jsonl")
    call_command("backup", folder / "backup.zip")
    for name, content in {
        "listings": listings(admin, schema),
        "openapi": schema,
        "commands": surface.commands(),
        "variables": surface.variables(),
    }.items():
        (folder / f"{name}.json").write_text(json.dumps(content, indent=1) + "\n")


if __name__ == "__main__":
    if (folder := Path(__file__).parent / version("chainmark")).exists():
        sys.exit(f"{folder.name} is recorded already. Raise the version in pyproject.toml.")
    with TemporaryDirectory() as home:
        os.environ |= dict.fromkeys(["DATABASE_URL", "REDIS_URL", "CHAINMARK_STORAGE_URL"], "")
        os.environ |= {"CHAINMARK_HOME": home, "DJANGO_SETTINGS_MODULE": "chainmark.settings"}
        django.setup()
        record(folder, Path(home))
