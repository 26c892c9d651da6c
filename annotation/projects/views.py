"""Listing, making and setting up projects."""

from typing import cast

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import slugify

from accounts.admins import AdminRequest, admins_only
from accounts.forms import refusal_on
from accounts.models import User
from annotation.projects.access import ProjectRequest, projects_of, requires
from annotation.projects.error_types import save_error_type
from annotation.projects.forms import ErrorTypeForm, NewProjectForm, SettingsForm
from annotation.projects.models import Project, Role
from annotation.projects.saving import LONGEST_SLUG, create_project, save_settings
from annotation.text.answers import AnswerKind


def projects(request: HttpRequest) -> HttpResponse:
    own = projects_of(cast(User, request.user)).order_by("name")
    return render(request, "projects/list.html", {"projects": own})


@admins_only
def new_project(request: AdminRequest) -> HttpResponse:
    form = NewProjectForm(request.POST or None)
    if form.is_valid():
        name, slug, kind = (form.cleaned_data[field] for field in ("name", "slug", "kind"))
        slug = slug or slugify(name)[:LONGEST_SLUG] or "project"
        with refusal_on(form):
            made = create_project(slug=slug, name=name, kind=AnswerKind(kind), by=request.user)
            return redirect(made)
    return render(request, "projects/new.html", {"form": form})


@requires(Role.LEAD)
def project_settings(request: ProjectRequest) -> HttpResponse:
    # A copy, since a form that fails leaves its values on the instance.
    form = SettingsForm(request.POST or None, instance=Project.objects.get(pk=request.project.pk))
    if form.is_valid():
        save_settings(form.instance)
        messages.success(request, "The settings are saved.")
        return redirect(request.path)
    return render(request, "projects/settings.html", {"form": form})


@requires(Role.LEAD)
def error_type(request: ProjectRequest, key: str | None = None) -> HttpResponse:
    existing = get_object_or_404(request.project.error_types, key=key) if key else None
    form = ErrorTypeForm(request.POST or None, instance=existing)
    if form.is_valid():
        with refusal_on(form):
            save_error_type(request.project, form.instance)
            return redirect("project_settings", request.project.slug)
    return render(request, "projects/error_type.html", {"form": form, "is_new": not existing})
