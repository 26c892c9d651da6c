"""Which of a project's rows a snapshot takes."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from django.db.models import Count, Exists, OuterRef, QuerySet
from pydantic import BaseModel

from annotation.annotations.checks import CHECKS
from annotation.annotations.models import Revision
from annotation.projects.models import Project
from annotation.questions.models import Chain, Question
from annotation.text.counts import counted


@dataclass(frozen=True)
class Counts:
    questions: int
    chains: int
    annotations: int

    def __str__(self) -> str:
        questions, chains = counted(self.questions, "question"), counted(self.chains, "chain")
        return f"{questions}, {chains} and {counted(self.annotations, 'annotation')}"


class Selection(BaseModel):
    """Left as it is, this takes every question, every chain and every annotation that counts."""

    rounds: list[int] = []
    state: Literal["submitted", "accepted"] | None = None
    unflagged: bool = False
    without_flags: list[str] = []
    split: Literal["train", "test"] | None = None
    one_per_chain: bool = False

    @property
    def picks_annotations(self) -> bool:
        """If so, a chain is taken only for the sake of its annotations."""
        return bool(self.rounds or self.state or self.unflagged or self.without_flags)

    def describe(self, project: Project) -> str:
        rounds = project.rounds.filter(pk__in=self.rounds).order_by("pk")
        flags = (CHECKS[flag].name if flag in CHECKS else flag for flag in self.without_flags)
        parts = [
            self.rounds and f"from {_quoted(round.name for round in rounds)}",
            self.state and {"submitted": "not reviewed", "accepted": "accepted"}[self.state],
            self.unflagged and "with no flag",
            self.without_flags and f"not flagged {_quoted(flags)}",
            self.split and f"in the {self.split} split",
            self.one_per_chain and "one per chain",
        ]
        said = ", ".join(part for part in parts if isinstance(part, str))
        return f"Annotations that count: {said}" if said else "Everything that counts"

    def revisions(self) -> QuerySet[Revision]:
        """The latest revisions that pass. The caller narrows them to its own chains."""
        revisions = Revision.objects.counting()
        if self.rounds:
            revisions = revisions.filter(annotation__round__in=self.rounds)
        if self.state:
            revisions = revisions.filter(annotation__state=self.state)
        if self.unflagged:
            revisions = revisions.filter(flags=[])
        for flag in self.without_flags:
            revisions = revisions.exclude(flags__has=flag)
        return revisions

    def questions(self, project: Project) -> QuerySet[Question]:
        return project.questions.filter(split=self.split) if self.split else project.questions.all()

    def chains(self) -> QuerySet[Chain]:
        """The chains that pass. The caller narrows them to its own questions."""
        if not self.picks_annotations:
            return Chain.objects.all()
        return Chain.objects.filter(
            Exists(self.revisions().filter(annotation__chain=OuterRef("pk")))
        )

    def count(self, project: Project) -> Counts:
        """What a snapshot would hold if it were frozen now."""
        revisions = self.revisions().filter(annotation__project=project)
        chains = project.chains.all()
        if self.split:
            revisions = revisions.filter(annotation__chain__question__split=self.split)
            chains = chains.filter(question__split=self.split)
        annotated = revisions.aggregate(
            questions=Count("annotation__chain__question", distinct=True),
            chains=Count("annotation__chain", distinct=True),
            annotations=Count("pk"),
        )
        annotations = annotated["chains" if self.one_per_chain else "annotations"]
        if self.picks_annotations:
            return Counts(annotated["questions"], annotated["chains"], annotations)
        return Counts(self.questions(project).count(), chains.count(), annotations)


def _quoted(names: Iterable[str]) -> str:
    return " or ".join(f"“{name}”" for name in names)
