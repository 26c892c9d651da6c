"""Rows for tests, made through the real write paths."""

from itertools import count

from accounts.models import User
from annotation.annotations.checks import run_checks
from annotation.annotations.content import Content
from annotation.annotations.models import Annotation
from annotation.annotations.writing import add_annotations, case_of, new_revision
from annotation.projects.creating import create_project
from annotation.projects.team import add_roles
from annotation.questions.models import Chain, Question
from annotation.questions.storing import add_chains, add_questions
from annotation.text.answers import AnswerKind

PASSWORD = "a long test phrase"
STEPS = ["Penguins are birds.", "All birds can fly."]

_serial = count(1)


def project(slug="trivia", kind=AnswerKind.YES_NO, **settings):
    made = create_project(slug=slug, name=slug.title(), kind=kind, by=None)
    vars(made).update(settings)
    made.save()
    return made


def user(name="user", **fields):
    return User.objects.create_user(f"{name}-{next(_serial)}", password=PASSWORD, **fields)


def member(project, *roles):
    made = user(roles[0])
    add_roles(project=project, user=made, roles=roles)
    return made


def annotator(project):
    return project.annotators.get(user=member(project, "annotator"))


def question(project, text=None, reference="no", **fields):
    made = Question(text=text or f"Can penguin {next(_serial)} fly?", reference=reference, **fields)
    add_questions(project, [made])
    return made


def chain(project, of=None, answer="yes", steps=STEPS, model="some/model", **fields):
    """A chain, by default with a wrong answer and a false second step."""
    made = Chain(
        question=of or question(project), answer=answer, steps=steps, model=model, **fields
    )
    add_chains(project, [made])
    return made


def flawed(type="factual_error", steps=(2,), description=None, answer="no"):
    """Content that puts the default chain right and fails no check."""
    description = description or f"Penguins and {next(_serial)} other birds cannot fly."
    return Content(
        subquestions=["Which birds fly?"],
        errors=[{"type": type, "steps": steps, "description": description}],
        correction={"answer": answer, "steps": [STEPS[0], "Penguins cannot fly."]},
    )


def clean(answer="yes", steps=STEPS):
    """Content that passes the default chain as it is."""
    return Content(subquestions=["Which birds fly?"], correction={"answer": answer, "steps": steps})


def annotation(chain, content=None, **fields):
    """An annotation stored as an import would store it."""
    content = content or flawed()
    flags = [check.id for check in run_checks(case_of(chain.project, chain, content))]
    made = Annotation(project=chain.project, chain=chain, **fields)
    add_annotations([(made, [new_revision(content, flags=flags)])])
    return made


def account(username):
    """What a person types to make an account."""
    return {"username": username, "password1": PASSWORD, "password2": PASSWORD}
