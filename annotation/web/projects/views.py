"""The pages of projects, their settings and their teams."""

from typing import cast

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.text import slugify
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.admins import AdminRequest, admins_only
from accounts.forms import NewAccountForm
from accounts.models import User
from accounts.sessions import secret_to_show, show_link_once
from annotation.models.projects import Project, Role
from annotation.rules.answers.kinds import AnswerKind
from annotation.services.answer_kinds import change_answer_kind, has_own_annotations
from annotation.services.projects import (
    LONGEST_SLUG,
    accept_invitation,
    create_project,
    find_invitation,
    projects_of,
    save_error_type,
    save_settings,
    send_invitation,
    set_roles,
    withdraw,
)
from annotation.web.access import ProjectRequest, requires
from annotation.web.projects.forms import (
    AnswerKindForm,
    ErrorTypeForm,
    InvitationForm,
    NewProjectForm,
    RolesForm,
    SettingsForm,
)
from annotation.web.projects.single_sign_on import INVITATION
from refusals.forms import refusal_on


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
        with refusal_on(form):
            save_settings(form.instance)
            messages.success(request, "The settings are saved.")
            return redirect(request.path)
    return render(request, "projects/settings.html", {"form": form})


@requires(Role.LEAD)
def answer_kind(request: ProjectRequest) -> HttpResponse:
    project = request.project
    form = AnswerKindForm(request.POST or None, initial={"kind": project.answer_kind})
    if form.is_valid():
        with refusal_on(form):
            kind = AnswerKind(form.cleaned_data["kind"])
            outcome = change_answer_kind(project, kind, by=request.user)
            messages.success(request, f"The kind of answer is changed. {outcome}")
            return redirect("project_settings", project.slug)
    context = {"form": form, "is_fixed": has_own_annotations(project)}
    return render(request, "projects/answer_kind.html", context)


@requires(Role.LEAD)
def error_type(request: ProjectRequest, key: str | None = None) -> HttpResponse:
    existing = get_object_or_404(request.project.error_types, key=key) if key else None
    form = ErrorTypeForm(request.POST or None, instance=existing)
    if form.is_valid():
        with refusal_on(form):
            save_error_type(request.project, form.instance)
            return redirect("project_settings", request.project.slug)
    return render(request, "projects/error_type.html", {"form": form, "is_new": not existing})


@requires(Role.LEAD)
@never_cache
def team(request: ProjectRequest) -> HttpResponse:
    project = request.project
    form = InvitationForm(request.POST or None)
    if form.is_valid():
        link = send_invitation(project=project, by=request.user, **form.cleaned_data)
        return show_link_once(request, link)
    # A crowd is listed on its round's page.
    memberships = project.memberships.filter(user__is_crowd_worker=False)
    members = list(memberships.select_related("user").order_by("user__username"))
    context = {
        "form": form,
        "link": secret_to_show(request),
        "members": members,
        "is_member": any(member.user == request.user for member in members),
        "role_choices": Role.choices,
        "invitations": project.invitations.filter(expires_at__gt=timezone.now()).order_by("pk"),
    }
    return render(request, "projects/team.html", context)


@requires(Role.LEAD)
@require_POST
def member(request: ProjectRequest, pk: int) -> HttpResponse:
    project = request.project
    is_self = pk == request.user.pk
    user = request.user if is_self else get_object_or_404(project.memberships, user=pk).user
    form = RolesForm({} if "remove" in request.POST else request.POST)
    if form.is_valid():
        roles = form.cleaned_data["roles"]
        set_roles(project=project, user=user, roles=roles, by=request.user)
        outcome = "has the roles that you chose" if roles else "has left. Their work stays"
        messages.success(request, f"{user} {outcome}.")
        if is_self and Role.LEAD not in roles and not user.is_superuser:
            return redirect("projects")
    return redirect("team", project.slug)


@requires(Role.LEAD)
@require_POST
def withdraw_invitation(request: ProjectRequest, pk: int) -> HttpResponse:
    if invitation := request.project.invitations.filter(pk=pk).first():
        withdraw(invitation, by=request.user)
    return redirect("team", request.project.slug)


@login_not_required
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = find_invitation(secret)
    form = None
    if isinstance(request.user, User):
        if request.method == "POST":
            return redirect(accept_invitation(secret=secret, user=request.user))
    elif (form := NewAccountForm(request.POST or None)).is_valid():
        user = form.save(commit=False)
        project = accept_invitation(secret=secret, user=user)
        login(request, user)
        return redirect(project)
    else:
        request.session[INVITATION] = secret
    return render(request, "projects/join.html", {"form": form, "invitation": invitation})
