"""Searching questions, chains and annotations for a piece of text.

There are two ways, which find the same rows. The index finds every match at once, which is quick if
they are few. A scan reads the texts in the list's order, and fills a page at once if they are many.
Neither database can tell which case it has, so a sample of the rows decides.
"""

from dataclasses import dataclass
from random import Random
from typing import Any

from django.db.models import F, OuterRef, Q, QuerySet, Subquery

from annotation.models.annotations import Annotation, Revision
from annotation.models.expressions import IsAmong, has_substring
from annotation.models.projects import Project
from annotation.models.questions import Chain, Question
from annotation.models.search_index import holds
from annotation.rules.fingerprints import folded

Searched = type[Question] | type[Chain] | type[Annotation]

# So many matches are quick to find and to count, however large a share of the rows they are.
FEW_MATCHES = 2_000
SAMPLE_SIZE = 500
# With fewer hits in the sample, a scan might read far before it has filled a page.
ENOUGH_HITS = 4

_QUESTION = Question.objects.filter(pk=OuterRef("question"))
_CHAIN = Chain.objects.filter(pk=OuterRef("chain"))
_LATEST = Revision.objects.filter(annotation=OuterRef("pk"), is_latest=True)
# Not joins or EXISTS, which PostgreSQL may answer by first reading the other table whole.
_TEXTS: dict[Searched, list[F | Subquery]] = {
    Question: [F("search_text")],
    Chain: [F("search_text"), Subquery(_QUESTION.values("search_text"))],
    Annotation: [
        Subquery(_LATEST.values("search_text")),
        Subquery(_CHAIN.values("search_text")),
        Subquery(_CHAIN.values("question__search_text")),
    ],
}


@dataclass(frozen=True)
class Search:
    # For rows of the project.
    condition: Q
    # Its first matches come quickly, but to count them all would read every text.
    is_common: bool = False


def plan_search(model: Searched, project: Project, text: str) -> Search:
    """A chain is also found by its question, and an annotation by its chain and its question."""
    if not (sought := folded(text)):
        return Search(Q())
    scan = by_scan(model, sought)
    sample, stands_for = _sample(model, scan)
    own = [is_hit for owner, is_hit in sample if owner == project.pk]
    if sum(own) >= ENOUGH_HITS and sum(own) * stands_for > FEW_MATCHES:
        return Search(scan, is_common=True)
    # The index is the whole site's, and may hold more matches than this project has rows.
    if sum(is_hit for _, is_hit in sample) >= len(own) + ENOUGH_HITS:
        return Search(scan)
    return Search(by_index(model, project, sought))


def by_scan(model: Searched, sought: str) -> Q:
    return Q(*(has_substring(text, sought) for text in _TEXTS[model]), _connector=Q.OR)


def by_index(model: Searched, project: Project, sought: str) -> Q:
    ids: QuerySet[Any, Any] = project.questions.filter(holds(Question, sought)).values("pk")
    if model is not Question:
        written = project.chains.filter(holds(Chain, sought)).values("pk")
        ids = written.union(Chain.objects.filter(IsAmong("question", ids)).values("pk"), all=True)
    if model is Annotation:
        said = Revision.objects.filter(holds(Revision, sought), is_latest=True).values("annotation")
        ids = said.union(Annotation.objects.filter(IsAmong("chain", ids)).values("pk"), all=True)
    return Q(IsAmong("pk", ids))


def _sample(model: Searched, scan: Q) -> tuple[list[tuple[int, bool]], float]:
    """Some of the site's rows, as (project, is it a match), and how many rows each stands for."""
    in_order = model.objects.order_by("pk").values_list("pk", flat=True)
    ids = range(in_order.first() or 0, (in_order.last() or 0) + 1)
    if len(ids) <= FEW_MATCHES:
        return [], 0
    # Seeded, so that each page of one search is found in the same way.
    drawn = Random(0).sample(ids, min(SAMPLE_SIZE, len(ids)))
    rows = model.objects.filter(pk__in=drawn).annotate(is_hit=scan)
    sample = [(owner, bool(is_hit)) for owner, is_hit in rows.values_list("project", "is_hit")]
    return sample, len(ids) / len(drawn)
