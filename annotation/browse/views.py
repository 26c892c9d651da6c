"""One question, one chain with its annotations side by side, and one annotation."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from annotation.annotations.models import Annotation, Dispute, Revision
from annotation.browse.lists import chain_rows
from annotation.gold.models import GoldItem
from annotation.notes.sending import can_be_told
from annotation.projects.access import STAFF, ProjectRequest, requires
from annotation.questions.models import Question
from annotation.review.forms import SettlementForm
from annotation.review.history import history_of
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
    latest = Revision.objects.filter(annotation__chain=chain, is_latest=True)
    data = latest.filter(annotation__purpose=Purpose.DATA).order_by("annotation")
    context = {
        "chain": chain,
        "question": chain.question,
        "revisions": data.select_related("annotation__annotator__user", "annotation__round"),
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
        "history": history_of(annotation),
        "notes": annotation.notes.filter(review=None).order_by("pk"),
        "can_be_told": can_be_told(annotation.annotator),
        "next": request.get_full_path(),
    }
    return render(request, "browse/annotation.html", context | more)


def _reference_of(question: Question) -> dict[str, Any]:
    disputes = Dispute.objects.filter(annotation__chain__question=question, settled_at=None)
    return {
        "question": question,
        "disputes": disputes.select_related("annotation__annotator__user").order_by("pk"),
        "settlement": SettlementForm(question=question),
    }
