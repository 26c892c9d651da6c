"""The team's page, and the page at the end of an invitation."""

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from accounts.forms import NewAccountForm
from accounts.models import User
from annotation.projects.access import ProjectRequest, requires
from annotation.projects.forms import InvitationForm, RolesForm
from annotation.projects.models import Role
from annotation.projects.single_sign_on import INVITATION
from annotation.projects.team import accept_invitation, find_invitation, invite, set_roles, withdraw


@requires(Role.LEAD)
def team(request: ProjectRequest) -> HttpResponse:
    project = request.project
    form, link = InvitationForm(request.POST or None), None
    if form.is_valid():
        path = invite(project=project, by=request.user, **form.cleaned_data)
        link = request.build_absolute_uri(path)
    members = list(project.memberships.select_related("user").order_by("user__username"))
    context = {
        "form": form,
        "link": link,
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
