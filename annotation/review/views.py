"""The review queue, and a lead's decisions that take one click."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from accounts.forms import cleaned, refusal_on
from annotation.browse.filters import AnnotationFilters
from annotation.browse.views import find_annotation, show_annotation, show_question
from annotation.projects.access import ProjectRequest, requires
from annotation.projects.models import Role
from annotation.review import verdicts
from annotation.review.forms import RevisionForm, SettlementForm, VerdictForm
from annotation.review.queue import review_queue
from annotation.review.references import settle_reference
from annotation.templatetags.wording import as_answer
from annotation.text.counts import counted


@requires(Role.LEAD)
def queue(request: ProjectRequest) -> HttpResponse:
    """The head of the queue, among the annotations that the list's filters let through."""
    filters = AnnotationFilters(request.GET, request.project)
    asked = request.GET.get("passed", "")
    passed = int(asked[:9]) if asked.isdecimal() else 0
    queue = review_queue(filters.apply(request.project.annotations.all()), passed=passed)
    context = {"queue": queue, "passed": passed, "is_filtered": filters.has_changed()}
    if queue.annotation is None:
        return render(request, "review/empty.html", context)
    return show_annotation(request, find_annotation(request, queue.annotation.pk), **context)


@requires(Role.LEAD)
@require_POST
def verdict(request: ProjectRequest, pk: int) -> HttpResponse:
    annotation, form = find_annotation(request, pk), VerdictForm(request.POST)
    following = next_page(request, annotation.get_absolute_url())
    if form.is_valid():
        with refusal_on(form):
            made = verdicts.review(annotation, by=request.user, **form.cleaned_data)
            messages.success(request, f"{made.get_verdict_display()}: {annotation}.")
            return redirect(following)
    return show_annotation(request, annotation, refused=form, next=following)


@requires(Role.LEAD)
@require_POST
def choose_final(request: ProjectRequest, pk: int) -> HttpResponse:
    annotation = find_annotation(request, pk)
    verdicts.choose_final(annotation, by=request.user, **cleaned(RevisionForm(request.POST)))
    messages.success(request, f"Final for this chain: {annotation}.")
    return redirect(next_page(request, annotation.chain.get_absolute_url()))


@requires(Role.LEAD)
@require_POST
def accept_matching(request: ProjectRequest) -> HttpResponse:
    project = request.project
    matching = AnnotationFilters(request.GET, project).apply(project.annotations.all())
    accepted = verdicts.accept_all(matching, by=request.user)
    messages.success(request, f"Accepted {counted(accepted, 'annotation')}.")
    return redirect(reverse("annotations", args=[project.slug], query=request.GET))


@requires(Role.LEAD)
@require_POST
def settle(request: ProjectRequest, pk: int) -> HttpResponse:
    question = get_object_or_404(request.project.questions, pk=pk)
    form = SettlementForm(request.POST, question=question)
    following = next_page(request, question.get_absolute_url())
    if form.is_valid():
        with refusal_on(form):
            is_changed = settle_reference(question, by=request.user, **form.cleaned_data)
            outcome = "is now" if is_changed else "stays"
            messages.success(request, f"The reference {outcome} {as_answer(question.reference)}.")
            return redirect(following)
    return show_question(request, question, settlement=form, next=following)


def next_page(request: HttpRequest, default: str) -> str:
    """Where the lead came from, such as their place in the queue."""
    asked = request.GET.get("next", "")
    return (
        asked if asked.startswith("/") and url_has_allowed_host_and_scheme(asked, None) else default
    )
