from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from accounts.forms import refusal_on
from annotation.projects.access import ProjectRequest, requires
from annotation.projects.models import Role
from generation.catalogue import usable_models
from generation.engines.names import DEFAULT_MODEL
from generation.forms import GenerationForm
from generation.models import Prompt
from generation.outcome import outcome_of
from generation.prompt_forms import ExampleFormSet, TemplateForm, as_initial
from generation.prompt_versions import current_prompt, revise_prompt
from generation.prompts import render as render_prompt
from generation.starting import start_generation
from jobs.views import control

PAGE = 25


@requires(Role.LEAD, Role.ML)
def generate(request: ProjectRequest) -> HttpResponse:
    project = request.project
    form = GenerationForm(
        request.POST or None, models=usable_models(project), initial={"model": DEFAULT_MODEL}
    )
    if form.is_valid():
        with refusal_on(form):
            limit = form.cleaned_data["limit"]
            return redirect(
                start_generation(
                    project=project, model=form.chosen_model, limit=limit, by=request.user
                )
            )
    generations = project.generations.select_related("job").order_by("-pk")
    page = Paginator(generations, PAGE).get_page(request.GET.get("page"))
    context = {
        "form": form,
        "prompt": current_prompt(project),
        "has_questions": project.questions.exists(),
        "page": page,
        "is_live": any(each.job.is_active for each in page),
    }
    return render(request, "generation/generate.html", context)


@requires(Role.LEAD, Role.ML)
def generation(request: ProjectRequest, pk: int) -> HttpResponse:
    generation = get_object_or_404(request.project.generations.select_related("job"), pk=pk)
    if request.method == "POST":
        control(request, generation.job)
        return redirect(generation)
    ended = generation.items.exclude(chain=None, is_too_long=False)
    newest_first = ended.select_related("question", "chain").order_by("-pk")
    context = {
        "generation": generation,
        "job": generation.job,
        "outcome": outcome_of(generation),
        "page": Paginator(newest_first, PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "generation/generation.html", context)


@requires(Role.LEAD, Role.ML)
def prompt(request: ProjectRequest) -> HttpResponse:
    project = request.project
    current = current_prompt(project)
    form = TemplateForm(
        request.POST or None, initial={"template": current.template, "follows": current.version}
    )
    examples = ExampleFormSet(
        request.POST or None,
        initial=[as_initial(example) for example in current.examples],
        form_kwargs={"kind": project.kind},
    )
    if form.is_valid() and examples.is_valid():
        with refusal_on(form):
            saved = revise_prompt(
                project=project,
                examples=examples.examples,  # type: ignore[attr-defined]
                by=request.user,
                **form.cleaned_data,
            )
            messages.success(request, f"The next generation uses version {saved.version}.")
            return redirect("prompt", project.slug)
    context = {
        "form": form,
        "examples": examples,
        "prompt": current,
        "sample": _sample(current),
        "versions": project.prompts.select_related("created_by").order_by("-version"),
    }
    return render(request, "generation/prompt.html", context)


@requires(Role.LEAD, Role.ML)
def prompt_version(request: ProjectRequest, version: int) -> HttpResponse:
    prompt = get_object_or_404(request.project.prompts, version=version)
    context = {"prompt": prompt, "sample": _sample(prompt)}
    return render(request, "generation/prompt_version.html", context)


def _sample(prompt: Prompt) -> str:
    """The prompt as a model sees it, around the project's first question."""
    first = prompt.project.questions.order_by("pk").values_list("text", "choices").first()
    question, choices = first or ("…", [])
    return render_prompt(prompt.template, prompt.worked_examples, question, choices)
