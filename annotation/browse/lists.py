"""All of a project's questions, chains and annotations, with filters kept in the address."""

from typing import Any

from django.db.models import OuterRef, QuerySet
from django.http import HttpResponse
from django.shortcuts import render

from annotation.annotations.models import Annotation
from annotation.browse.filters import AnnotationFilters, ChainFilters, Filters, QuestionFilters
from annotation.browse.paging import page_among
from annotation.projects.access import STAFF, ProjectRequest, requires
from annotation.questions.models import Chain, Question
from annotation.rounds.progress import count_of


@requires(*STAFF)
def questions(request: ProjectRequest) -> HttpResponse:
    own_chains = Chain.objects.filter(question=OuterRef("pk"))
    rows = Question.objects.annotate(chain_count=count_of(own_chains))
    in_order = request.project.questions.order_by("pk")
    return _list(request, "questions", QuestionFilters, in_order, rows)


@requires(*STAFF)
def chains(request: ProjectRequest) -> HttpResponse:
    in_order = request.project.chains.order_by("pk")
    return _list(request, "chains", ChainFilters, in_order, chain_rows())


@requires(*STAFF)
def annotations(request: ProjectRequest) -> HttpResponse:
    rows = Annotation.objects.select_related("chain__question", "annotator__user", "round")
    newest_first = request.project.annotations.order_by("-pk")
    return _list(request, "annotations", AnnotationFilters, newest_first, rows)


def chain_rows() -> QuerySet[Any]:
    """What browse/chain_table.html shows."""
    counting = Annotation.objects.counting().filter(chain=OuterRef("pk"))
    return Chain.objects.select_related("question").annotate(annotation_count=count_of(counting))


def _list(
    request: ProjectRequest,
    name: str,
    filters: type[Filters],
    everything: QuerySet[Any],
    rows: QuerySet[Any],
) -> HttpResponse:
    form = filters(request.GET, request.project)
    ids = form.apply(everything).values_list("pk", flat=True)
    context = {
        "tab": name,
        "filters": form,
        "is_filtered": form.has_changed(),
        # A search reads every text, and would do so twice: for the count and for the page.
        "page": page_among(request, list(ids) if request.GET.get("search") else ids, rows),
    }
    return render(request, f"browse/{name}.html", context)
