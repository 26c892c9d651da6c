"""The review queue, and a lead's decisions that take one click."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.forms import cleaned, refusal_on
from annotation.browse.filters import AnnotationFilters
from annotation.browse.returning import next_page
from annotation.browse.views import find_annotation, show_annotation, show_question
from annotation.projects.access import ProjectRequest, requires
from annotation.projects.models import Role
from annotation.review import verdicts
from annotation.review.forms import ListedForm, RevisionForm, SettlementForm, VerdictForm
from annotation.review.outcomes import verdict_outcome
from annotation.review.queue import review_queue
from annotation.review.references import settle_reference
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
            messages.success(request, verdict_outcome(made, following))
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
    project, listed_at = request.project, cleaned(ListedForm(request.POST))["listed_at"]
    # The lead agreed to the list that they saw, and annotators have gone on working since.
    listed = project.annotations.exclude(revisions__created_at__gt=listed_at)
    matching = AnnotationFilters(request.GET, project).apply(listed)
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
            settlement = settle_reference(question, by=request.user, **form.cleaned_data)
            messages.success(request, settlement.outcome)
            if retired := settlement.retired_gold:
                lost = counted(retired, "gold item")
                messages.warning(request, f"Retired {lost} that gave another answer.")
            return redirect(following)
    return show_question(request, question, settlement=form, next=following)
