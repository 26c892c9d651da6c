"""A lead in the annotators' workspace: correcting an annotation, or writing the final one."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django_htmx.http import HttpResponseClientRedirect

from accounts.forms import cleaned
from accounts.refusal import Refusal
from annotation.annotations.entering import NotReady, Work
from annotation.browse.returning import next_page
from annotation.browse.views import find_annotation
from annotation.editor.workspace import read_save, refuses_in_place, show_problems, workspace
from annotation.projects.access import ProjectRequest, requires
from annotation.projects.models import Role
from annotation.questions.models import Chain
from annotation.review import verdicts
from annotation.review.forms import CommentForm
from annotation.review.outcomes import verdict_outcome


@requires(Role.LEAD)
@never_cache
@ensure_csrf_cookie
@refuses_in_place
def correct(request: ProjectRequest, pk: int) -> HttpResponse:
    annotation = find_annotation(request, pk)
    back = next_page(request, annotation.get_absolute_url())
    if request.method != "POST":
        work, key = Work.of(annotation.latest.content), f"revision-{annotation.latest.pk}"
        return _show(request, annotation.chain, work, key, back=back, corrected=annotation)

    def store(work: Work, confirmed: list[str]) -> str:
        given = cleaned(CommentForm(request.POST))
        made = verdicts.correct(annotation, work, confirmed=confirmed, by=request.user, **given)
        return verdict_outcome(made, back)

    return _submit(request, store, back)


@requires(Role.LEAD)
@never_cache
@ensure_csrf_cookie
@refuses_in_place
def write_final(request: ProjectRequest, pk: int) -> HttpResponse:
    chain = get_object_or_404(request.project.chains.select_related("question"), pk=pk)
    back = next_page(request, chain.get_absolute_url())
    if request.method != "POST":
        wanted = request.GET.get("from")
        start = next((each for each in chain.annotations.all() if str(each.pk) == wanted), None)
        work = Work.of(start.latest.content) if start else Work.starting_from(chain)
        return _show(request, chain, work, f"final-{chain.pk}-{start and start.pk}", back=back)

    def store(work: Work, confirmed: list[str]) -> str:
        verdicts.write_final(chain, work, confirmed=confirmed, by=request.user)
        return "Your annotation is the final one for this chain."

    return _submit(request, store, back)


def _show(request: ProjectRequest, chain: Chain, work: Work, key: str, **more: Any) -> HttpResponse:
    context = workspace(request.project, chain, work, key=key)
    context |= {"screen": "review/correct.html", "title": "Correct"}
    return render(request, "editor/page.html", context | more)


def _submit(
    request: ProjectRequest, store: Callable[[Work, list[str]], str], back: str
) -> HttpResponse:
    save = read_save(request)
    if save.work is None:
        raise Refusal("There is no work in this submit.")
    try:
        messages.success(request, store(save.work, save.confirmed))
    except NotReady as not_ready:
        return show_problems(request, not_ready.problems)
    return HttpResponseClientRedirect(back)
