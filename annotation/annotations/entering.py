"""From what a person entered in the editor to content that may be stored."""

from collections.abc import Collection
from dataclasses import dataclass

from accounts.refusal import Refusal
from annotation.annotations.checks import Case, Check, Finding, run_checks
from annotation.annotations.content import Content, Correction, Error
from annotation.annotations.models import Annotation
from annotation.projects.models import Project
from annotation.questions.models import Chain
from annotation.text.answers import read_answer


class Work(Content):
    """Content as the editor holds it, where no errors may also mean no judgement yet."""

    no_error: bool = False

    @classmethod
    def starting_from(cls, chain: Chain) -> "Work":
        return cls(correction=Correction(answer=chain.answer or None, steps=chain.steps))

    @classmethod
    def of(cls, content: Content) -> "Work":
        return cls(**dict(content), no_error=not content.errors)


@dataclass(frozen=True)
class Problem:
    """Something that holds a submit up. One that does not block can be confirmed by its id."""

    id: str
    part: str
    advice: str
    blocks: bool = True


class NotReady(Refusal):
    def __init__(self, problems: list[Problem]) -> None:
        super().__init__(" ".join(problem.advice for problem in problems))
        self.problems = problems


def one_line(text: str) -> str:
    return " ".join(filter(None, map(str.strip, text.splitlines())))


def content_of(work: Work, project: Project, chain: Chain) -> Content:
    """Drop blank lines and stray spaces. A step that was left alone keeps its own line ends."""
    if work.no_error and work.errors:
        raise Refusal("An annotation cannot say “no error” and mark an error too.")
    for error in work.errors:
        if error.type not in project.types:
            raise Refusal(f"This project has no error type “{error.type}”.")
        if max(error.steps, default=0) > len(chain.steps):
            raise Refusal(f"The chain has no step {max(error.steps)}.")

    originals = {one_line(step): step for step in chain.steps}
    lines = filter(None, map(one_line, work.correction.steps))
    answer = (work.correction.answer or "").strip()
    return Content(
        subquestions=list(filter(None, map(one_line, work.subquestions))),
        errors=[
            Error(type=e.type, steps=sorted(set(e.steps)), description=e.description.strip())
            for e in work.errors
        ],
        correction=Correction(
            answer=read_answer(answer, project.kind, chain.question.choices),
            steps=[originals.get(line, line) for line in lines],
        ),
    )


def checked_flags(
    work: Work,
    case: Case,
    project: Project,
    *,
    earlier: Annotation | None,
    confirmed: Collection[str],
) -> list[str]:
    """The flags with which the work may be stored. The reference never holds it up."""
    findings = run_checks(case)
    if problems := _retired_types(work, project, earlier) or _problems(work, findings, confirmed):
        raise NotReady(problems)
    return [check.id for check in findings]


def _retired_types(work: Work, project: Project, earlier: Annotation | None) -> list[Problem]:
    """A retired type may stay in an annotation that has it, but cannot enter one."""
    marked = [project.types[key] for key in work.error_types]
    return [
        Problem("retired_type", "errors", f"“{each}” has been retired. Choose another type.")
        for each in marked
        if each.is_retired and not (earlier and each.key in earlier.error_types)
    ]


def _problems(
    work: Work, findings: dict[Check, Finding], confirmed: Collection[str]
) -> list[Problem]:
    """What must be put right, or failing that what must be confirmed."""
    problems = [
        Problem(check.id, check.part, finding.advice, finding.blocks)
        for check, finding in findings.items()
        if not check.reveals_reference and (finding.blocks or check.id not in confirmed)
    ]
    if not (work.errors or work.no_error):
        problems.append(Problem("no_judgement", "errors", "Mark an error, or choose “No error”."))
    return [problem for problem in problems if problem.blocks] or problems
