"""The lists of questions and chains, the page of each, and holding out a test split."""

from pathlib import PurePath
from typing import Any

from django.contrib import messages
from django.db.models import OuterRef, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.models.annotations import Annotation, Dispute, Revision
from annotation.models.expressions import subquery_count
from annotation.models.gold import GoldItem
from annotation.models.projects import STAFF
from annotation.models.questions import Chain, Question, Split
from annotation.models.rounds import Purpose
from annotation.rules.wording import counted
from annotation.services.questions import hold_out, leaked_ids
from annotation.web.access import ProjectRequest, requires
from annotation.web.filters import ProjectFilterSet
from annotation.web.pagination import page_among, uncounted_page
from annotation.web.questions.filters import ChainFilterSet, QuestionFilterSet, as_listed
from annotation.web.questions.forms import HoldOutForm, SettlementForm
from annotation.web.redirects import next_page
from refusals.forms import refusal_on


@requires(*STAFF)
def questions(request: ProjectRequest) -> HttpResponse:
    own_chains = Chain.objects.filter(question=OuterRef("pk"))
    rows = Question.objects.annotate(chain_count=subquery_count(own_chains))
    in_order = request.project.questions.order_by("pk")
    return filtered_list(request, "questions/questions.html", QuestionFilterSet, in_order, rows)


@requires(*STAFF)
def chains(request: ProjectRequest) -> HttpResponse:
    in_order = request.project.chains.order_by("pk")
    return filtered_list(request, "questions/chains.html", ChainFilterSet, in_order, chain_rows())


def chain_rows() -> QuerySet[Any]:
    """What questions/chain_table.html shows."""
    counting = Annotation.objects.counting().filter(chain=OuterRef("pk"))
    return Chain.objects.select_related("question").annotate(
        annotation_count=subquery_count(counting)
    )


def filtered_list(
    request: ProjectRequest,
    template: str,
    filterset: type[ProjectFilterSet],
    everything: QuerySet[Any],
    rows: QuerySet[Any],
) -> HttpResponse:
    can_be_archived = "archived" in filterset.base_filters
    listed = as_listed(everything, request.GET) if can_be_archived else everything
    filters = filterset(request.GET, listed, project=request.project)
    ids = filters.qs.values_list("pk", flat=True)
    if filters.is_slow_to_count and request.GET.get("count") != "all":
        page = uncounted_page(request, ids, rows)
    else:
        # A search would otherwise run twice: for the count and for the page.
        page = page_among(request, list(ids) if request.GET.get("search") else ids, rows)
    context = {
        "tab": PurePath(template).stem,
        "filters": filters.form,
        # Asked only by an empty list, which would otherwise hide the way to them.
        "has_archived": can_be_archived and everything.filter(is_archived=True).exists,
        "is_filtered": filters.form.has_changed(),
        "page": page,
    }
    return render(request, template, context)


@requires(*STAFF)
def question(request: ProjectRequest, pk: int) -> HttpResponse:
    return show_question(request, get_object_or_404(request.project.questions, pk=pk))


def show_question(request: ProjectRequest, question: Question, **more: Any) -> HttpResponse:
    context = {
        **reference_context(question),
        "chains": chain_rows().filter(question=question).order_by("pk"),
        "changes": question.reference_changes.select_related("lead").order_by("pk"),
        "versions": question.versions.select_related("lead"),
    }
    return render(request, "questions/question.html", context | more)


@requires(*STAFF)
def chain(request: ProjectRequest, pk: int) -> HttpResponse:
    chain = get_object_or_404(request.project.chains.select_related("question"), pk=pk)
    data = Revision.objects.filter(annotation__chain=chain, annotation__purpose=Purpose.DATA)
    latest = data.filter(is_latest=True).order_by("annotation")
    revised = data.filter(number=1, is_latest=False, saw_reference=False)
    context = {
        "chain": chain,
        "question": chain.question,
        "revisions": latest.select_related("annotation__annotator__user"),
        # Agreement uses first judgements, so the page needs them to show each disagreement.
        "firsts": {first.annotation_id: first for first in revised},
        "back": next_page(request),
        "gold": GoldItem.objects.filter(chain=chain, is_retired=False).first(),
        "skips": chain.skips.select_related("annotator__user").order_by("pk"),
    }
    return render(request, "questions/chain.html", context)


def reference_context(question: Question) -> dict[str, Any]:
    disputes = Dispute.objects.filter(annotation__chain__question=question, settled_at=None)
    return {
        "question": question,
        "disputes": disputes.select_related("annotation__annotator__user").order_by("pk"),
        "settlement": SettlementForm(question=question),
    }


@requires(*STAFF)
def hold_out_page(request: ProjectRequest) -> HttpResponse:
    project, form = request.project, HoldOutForm(request.POST or None)
    if form.is_valid():
        with refusal_on(form):
            share, seed = form.cleaned_data["share"] / 100, form.cleaned_data["seed"]
            if moved := hold_out(project=project, share=share, seed=seed):
                messages.success(request, f"Moved {counted(moved, 'question')} to the test split.")
            else:
                messages.info(request, "The test split has that share already.")
            return redirect("hold_out", project.slug)
    context = {
        "form": form,
        "train": project.questions.active().filter(split=Split.TRAIN).count(),
        "test": project.questions.active().filter(split=Split.TEST).count(),
        "trained_on": project.questions.active().filter(was_trained_on=True).count(),
        "leaked": len(leaked_ids(project)),
    }
    return render(request, "questions/hold_out.html", context)
