"""One question, one chain with its annotations side by side, and one annotation."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from annotation.annotations.models import Annotation, Dispute, Revision
from annotation.browse.lists import chain_rows
from annotation.browse.returning import next_page
from annotation.gold.models import GoldItem
from annotation.gold.scoring import gold_scores
from annotation.notes.sending import can_be_told
from annotation.projects.access import STAFF, ProjectRequest, requires
from annotation.questions.models import Question
from annotation.review.forms import SettlementForm
from annotation.review.history import history_of
from annotation.review.verdicts import can_be_returned
from annotation.rounds.models import Purpose


@requires(*STAFF)
def question(request: ProjectRequest, pk: int) -> HttpResponse:
    return show_question(request, get_object_or_404(request.project.questions, pk=pk))


def show_question(request: ProjectRequest, question: Question, **more: Any) -> HttpResponse:
    context = {
        **_reference_of(question),
        "chains": chain_rows().filter(question=question).order_by("pk"),
        "changes": question.reference_changes.select_related("lead").order_by("pk"),
    }
    return render(request, "browse/question.html", context | more)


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
        # Agreement uses these, so without them a split that a figure counts might not show.
        "firsts": {first.annotation_id: first for first in revised},
        "back": next_page(request),
        "gold": GoldItem.objects.filter(chain=chain, is_retired=False).first(),
        "skips": chain.skips.select_related("annotator__user").order_by("pk"),
    }
    return render(request, "browse/chain.html", context)


@requires(*STAFF)
def annotation(request: ProjectRequest, pk: int) -> HttpResponse:
    return show_annotation(request, find_annotation(request, pk))


def find_annotation(request: ProjectRequest, pk: int) -> Annotation:
    related = ["chain__question", "annotator__user", "round", "dispute", "draft"]
    return get_object_or_404(request.project.annotations.select_related(*related), pk=pk)


def show_annotation(request: ProjectRequest, annotation: Annotation, **more: Any) -> HttpResponse:
    chain = annotation.chain
    others = chain.annotations.filter(purpose=Purpose.DATA).exclude(pk=annotation.pk)
    context = {
        **_reference_of(chain.question),
        "annotation": annotation,
        "chain": chain,
        "others": others.select_related("annotator__user").order_by("pk"),
        "gold": GoldItem.objects.filter(chain=chain, is_retired=False).first(),
        "passes": gold_scores([annotation]).get(annotation.pk),
        "history": history_of(annotation),
        "notes": annotation.notes.filter(review=None).order_by("pk"),
        "can_be_told": can_be_told(annotation.annotator),
        "can_be_returned": can_be_returned(annotation),
        "next": next_page(request, request.get_full_path()),
    }
    return render(request, "browse/annotation.html", context | more)


def _reference_of(question: Question) -> dict[str, Any]:
    disputes = Dispute.objects.filter(annotation__chain__question=question, settled_at=None)
    return {
        "question": question,
        "disputes": disputes.select_related("annotation__annotator__user").order_by("pk"),
        "settlement": SettlementForm(question=question),
    }
