"""Who is in a project, in which roles, and how they get there."""

from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from accounts.models import User
from accounts.refusal import Refusal
from accounts.secrets import hashed, new_secret
from annotation.log.recording import Kind, record
from annotation.projects.models import Invitation, Project, Role
from annotation.rounds.leases import release
from annotation.rounds.models import Assignment

INVITATION_LIFE = timedelta(days=7)


@transaction.atomic
def set_roles(
    *, project: Project, user: User, roles: Collection[str], by: User | None = None
) -> None:
    """Give a person exactly these roles. With none they leave, and their work stays."""
    project.lock()
    leads = project.memberships.filter(roles__has=Role.LEAD, user__is_active=True)
    if Role.LEAD not in roles and [lead.user_id for lead in leads] == [user.pk]:
        raise Refusal(f"{user} is the project's only lead. Make someone else a lead first.")

    if (held := _roles_of(project, user)) != set(roles):
        text = f"Changed roles from {_named(held)} to {_named(roles)}"
        record(project, Kind.ROLE, text, by=by, about=user)
    if roles:
        project.memberships.update_or_create(user=user, defaults={"roles": roles})
        project.annotators.get_or_create(user=user)
    else:
        project.memberships.filter(user=user).delete()
    if Role.ANNOTATOR not in roles:
        release(Assignment.objects.filter(annotator__project=project, annotator__user=user))


@transaction.atomic
def add_roles(
    *, project: Project, user: User, roles: Collection[str], by: User | None = None
) -> None:
    set_roles(project=project, user=user, roles={*_roles_of(project, user), *roles}, by=by)


@transaction.atomic
def invite(
    *, project: Project, roles: Collection[str], label: str = "", by: User | None = None
) -> str:
    """Return the path of a link that lets one person join. It cannot be shown again."""
    secret = new_secret()
    project.invitations.create(
        secret_hash=hashed(secret),
        roles=roles,
        label=label,
        expires_at=timezone.now() + INVITATION_LIFE,
    )
    record(project, Kind.ROLE, f"Made an invitation for {_named(roles)}", by=by)
    return reverse("join", args=[secret])


@transaction.atomic
def withdraw(invitation: Invitation, *, by: User) -> None:
    invitation.delete()
    text = f"Withdrew an invitation for {_named(invitation.roles)}"
    record(invitation.project, Kind.DELETION, text, by=by)


def find_invitation(secret: str) -> Invitation:
    open_ones = Invitation.objects.filter(expires_at__gt=timezone.now())
    if invitation := open_ones.filter(secret_hash=hashed(secret)).first():
        return invitation
    raise Refusal("This invitation has been used or has expired. Ask your lead for a new one.")


@transaction.atomic
def accept_invitation(*, secret: str, user: User) -> Project:
    """Add a person to the project, storing their account first if it is new."""
    invitation = find_invitation(secret)
    used, _ = Invitation.objects.filter(pk=invitation.pk).delete()
    if not used:
        raise Refusal("Someone else has just used this invitation.")
    user.save()
    add_roles(project=invitation.project, user=user, roles=invitation.roles, by=user)
    return invitation.project


def _roles_of(project: Project, user: User) -> set[str]:
    membership = project.memberships.filter(user=user).first()
    return set(membership.roles if membership else [])


def _named(roles: Collection[str]) -> str:
    return " + ".join(str(role.label) for role in Role if role in roles) or "none"
