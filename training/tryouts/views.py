from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from accounts.forms import refusal_on
from annotation.browse.paging import page_of
from annotation.projects.access import ProjectRequest, requires
from annotation.projects.models import Role
from training.tryouts.forms import TryoutForm
from training.tryouts.starting import start_tryout


@requires(Role.ML)
def try_it(request: ProjectRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(request.project.runs, pk=pk)
    form = TryoutForm(request.POST or None, kind=request.project.kind)
    if form.is_valid():
        with refusal_on(form):
            start_tryout(run=run, by=request.user, **form.cleaned_data)
            return redirect("try_it", request.project.slug, run.pk)
    page = page_of(request, run.tryouts.select_related("job"), "-pk")
    context = {
        "run": run,
        "tryout_form": form,
        "page": page,
        "is_live": any(each.job.is_active for each in page),
    }
    return render(request, "tryouts/page.html", context)
