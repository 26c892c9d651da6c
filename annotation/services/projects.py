"""Projects, their error types, and who is in them in which roles."""

from collections.abc import Collection
from datetime import timedelta
from itertools import chain, count
from typing import Any, cast

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import slug_re, validate_email
from django.db import transaction
from django.db.models import OuterRef, QuerySet, Subquery
from django.urls import reverse
from django.utils import timezone
from django.utils.text import slugify

from accounts.mail import SentLink, mail_link
from accounts.models import User
from accounts.provider_checks import is_admitted
from accounts.secrets import hashed, new_secret
from annotation.models.fields import split_keys
from annotation.models.projects import (
    COLOURS,
    STAFF,
    ErrorType,
    Invitation,
    Membership,
    Project,
    Role,
)
from annotation.models.rounds import Assignment
from annotation.models.sql import Statement
from annotation.rules.answers.kinds import AnswerKind
from annotation.rules.content import NO_ERROR
from annotation.rules.defaults import DEFAULT_ERROR_TYPES, DEFAULT_GUIDELINES, UNTYPED
from annotation.rules.statistics.agreement import ANY_ERROR
from annotation.rules.text.splitter import StepUnit
from annotation.services.assignments import release
from annotation.services.log import Kind, record
from annotation.services.webhooks.events import announce_filled_rounds
from annotation.services.webhooks.owners import revoke_lapsed_webhooks
from refusals import Refusal

LONGEST_SLUG = 50
SETTINGS = [
    "name",
    *(f"wants_{part}" for part in Project.FEEDBACK),
    "reveals_reference",
    "step_unit",
]
# Keyboard shortcuts that the editor reserves.
RESERVED_KEYS = "acdeghjknpqrstvwxy"

INVITATION_LIFE = timedelta(days=7)


def check_slug(slug: str) -> None:
    if not slug_re.fullmatch(slug) or len(slug) > LONGEST_SLUG:
        raise Refusal(
            f"“{slug}” cannot be a project's short name. Use up to {LONGEST_SLUG} letters, "
            "digits, hyphens and underscores."
        )


@transaction.atomic
def create_project(
    *, slug: str, name: str, kind: AnswerKind, by: User | None, unit: StepUnit = StepUnit.AUTO
) -> Project:
    """Make a project with the default error types. Its maker holds every role."""
    check_slug(slug)
    project, is_new = Project.objects.get_or_create(
        slug=slug, defaults={"name": name, "answer_kind": kind, "step_unit": unit}
    )
    if not is_new:
        raise Refusal(f"There is a project with the short name “{slug}” already.")
    for default in DEFAULT_ERROR_TYPES:
        add_error_type(project=project, **default)
    project.guidelines.create(number=1, text=DEFAULT_GUIDELINES)
    if by:
        add_roles(project=project, user=by, roles=Role.values, by=by)
    return project


@transaction.atomic
def save_settings(project: Project) -> None:
    if not (project.wants_errors or project.wants_correction):
        raise Refusal(
            "Ask for errors, a correction or both. Without either, an annotation would not say "
            "whether its chain is right."
        )
    if project.wants_descriptions and not project.wants_errors:
        raise Refusal("Descriptions describe errors. Ask for errors too, or for neither.")
    # Only these, or a save could undo a deletion that came while the form was open.
    project.save(update_fields=SETTINGS)

    untyped = project.error_types.filter(key=UNTYPED["key"])
    if not (project.wants_errors or untyped.update(is_retired=False)):
        add_error_type(project=project, **UNTYPED)
    if project.wants_errors and project.error_types.filter(is_retired=False).count() > 1:
        untyped.update(is_retired=True)
    vars(project).pop("types", None)


def add_error_type(
    *, project: Project, key: str, name: str, definition: str, example: str = ""
) -> ErrorType:
    """Add a type, with the next colour and the first letter of its name that is a free key."""
    others = list(project.error_types.all())
    taken = RESERVED_KEYS + "".join(other.shortcut for other in others)
    free = (c for c in name.lower() if c.isascii() and c.isalpha() and c not in taken)
    vars(project).pop("types", None)
    return project.error_types.create(
        key=key,
        name=name,
        definition=definition,
        example=example,
        shortcut=next(free, ""),
        colour=len(others) % COLOURS,
    )


@transaction.atomic
def save_error_type(project: Project, error_type: ErrorType) -> ErrorType:
    """Add, reword or retire a type. Its key stays, so past annotations do not change."""
    project.lock()
    others = list(project.error_types.exclude(pk=error_type.pk))
    if error_type.name.casefold() in {other.name.casefold() for other in others} | {"no error"}:
        raise Refusal(f"There is an error type called “{error_type.name}” already.")
    if error_type.is_retired and all(other.is_retired for other in others):
        raise Refusal("A project needs at least one error type that is not retired.")
    if error_type.pk:
        error_type.save()
        return error_type

    stem = slugify(error_type.name).replace("-", "_")[:40] or "error"
    taken = {NO_ERROR, ANY_ERROR, *(other.key for other in others)}
    keys = chain([stem], (f"{stem}_{number}" for number in count(2)))
    return add_error_type(
        project=project,
        key=next(key for key in keys if key not in taken),
        name=error_type.name,
        definition=error_type.definition,
        example=error_type.example,
    )


@transaction.atomic
def set_roles(
    *, project: Project, user: User, roles: Collection[str], by: User | None = None
) -> None:
    """Give a person exactly these roles. With none they leave, and their work stays."""
    if user.is_crowd_worker and not set(roles) <= _roles_of(project, user):
        raise Refusal(f"{user} is a crowd worker, and can only annotate in their own round.")
    project.lock()
    leads = project.memberships.filter(roles__has=Role.LEAD, user__is_active=True)
    if Role.LEAD not in roles and [lead.user_id for lead in leads] == [user.pk]:
        raise Refusal(f"{user} is the project's only lead. Make someone else a lead first.")

    if (held := _roles_of(project, user)) != set(roles):
        text = f"Changed roles from {_role_names(held)} to {_role_names(roles)}"
        record(project, Kind.ROLE, text, by=by, about=user)
    if roles:
        project.memberships.update_or_create(user=user, defaults={"roles": roles})
        project.annotators.get_or_create(user=user)
    else:
        project.memberships.filter(user=user).delete()
    if Role.LEAD in held and Role.LEAD not in roles:
        end_lapsed_invitations(user, by=by)
    if Role.ANNOTATOR not in roles:
        release(Assignment.objects.filter(annotator__project=project, annotator__user=user))
    if held & STAFF:
        revoke_lapsed_webhooks(user)
    # Work that was returned to them counts as done again once they are back.
    if Role.ANNOTATOR in set(roles) - held:
        announce_filled_rounds(project)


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
        made_by=by,
        expires_at=timezone.now() + INVITATION_LIFE,
    )
    record(project, Kind.ROLE, f"Made an invitation for {_role_names(roles)}", by=by)
    return reverse("join", args=[secret])


def send_invitation(
    *, project: Project, roles: Collection[str], label: str = "", email: str = "", by: User | None
) -> SentLink:
    """Make an invitation, and mail it if there is an address. It stands if the mail fails."""
    if email:
        if not settings.SENDS_EMAIL:
            raise Refusal("This site sends no e-mail. Leave the address out, and pass the link on.")
        try:
            validate_email(email)
        except ValidationError:
            raise Refusal(f"“{email}” is not an e-mail address.") from None
    path = invite(project=project, roles=roles, label=label or email[:100], by=by)
    return mail_link(path, email, "projects/invitation.txt", project=project, roles=roles, by=by)


def end_lapsed_invitations(maker: User, *, by: User | None) -> None:
    """Withdraw those that they could no longer make. Call it whenever someone loses a right."""
    for invitation in maker.invitations_made.select_related("project"):
        if not may_invite(maker, invitation.project):
            withdraw(invitation, by=by)


def may_invite(user: User, project: Project) -> bool:
    return user.is_active and (user.is_superuser or Role.LEAD in _roles_of(project, user))


@transaction.atomic
def withdraw(invitation: Invitation, *, by: User | None) -> None:
    invitation.delete()
    text = f"Withdrew an invitation for {_role_names(invitation.roles)}"
    record(invitation.project, Kind.DELETION, text, by=by)


def find_invitation(secret: str) -> Invitation:
    open_ones = Invitation.objects.filter(expires_at__gt=timezone.now())
    invitation = open_ones.filter(secret_hash=hashed(secret)).first()
    maker = invitation.made_by if invitation else None
    # It may have been made in the moment that its maker lost the right.
    if invitation is None or (maker and not may_invite(maker, invitation.project)):
        raise Refusal(
            "This invitation has been used or withdrawn, or has expired. Ask a lead for a new one."
        )
    if maker and not is_admitted(maker, unattended=True):
        raise Refusal("This invitation is paused until the lead who made it signs in again.")
    return invitation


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


def _role_names(roles: Collection[str]) -> str:
    return " + ".join(str(role.label) for role in Role if role in roles) or "none"


def projects_of(user: User) -> QuerySet[Project]:
    """The projects that a person may enter, each with `held_roles`."""
    membership = Membership.objects.filter(project=OuterRef("pk"), user=user)
    present = Project.objects.filter(is_deleted=False)
    projects = present.annotate(held_roles=Subquery(membership.values("roles")))
    return projects if user.is_superuser else projects.filter(memberships__user=user)


_NAMED = Statement(
    """
    SELECT project.*,
        (SELECT roles FROM annotation_membership
         WHERE project_id = project.id AND user_id = %(user)s)
    FROM annotation_project project
    WHERE slug = %(slug)s AND NOT is_deleted
    """,
    Project,
)


def project_named(slug: str, user: User) -> Project | None:
    """With `held_roles`, which is empty for an outsider."""
    if (row := _NAMED.first(slug=slug, user=user.pk)) is None:
        return None
    project, roles = row
    project.held_roles = split_keys(roles)
    return cast(Project, project)


def roles_in(project: Project, user: User) -> set[Role]:
    """The roles of a person in a project that came from `projects_of`."""
    held = set(map(Role, cast(Any, project).held_roles))
    return held | STAFF if user.is_superuser else held
