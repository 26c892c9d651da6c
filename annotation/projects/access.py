"""The one gate in front of every page of a project."""

from collections.abc import Callable, Collection
from functools import wraps
from typing import Any, cast

from django.core.exceptions import PermissionDenied
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import Http404, HttpRequest, HttpResponseBase
from django_htmx.middleware import HtmxDetails

from accounts.admins import View
from accounts.models import User
from annotation.prepared import prepared
from annotation.projects.models import Membership, Project, Role

ANNOTATORS, LEADS, ML = {Role.ANNOTATOR}, {Role.LEAD}, {Role.ML}
STAFF, EVERYONE = LEADS | ML, set(Role)


class ProjectRequest(HttpRequest):
    """A request that `requires` has let through."""

    user: User
    htmx: HtmxDetails
    project: Project
    roles: set[Role]


def projects_of(user: User) -> QuerySet[Project]:
    """The projects that a person may enter, each with `held_roles`."""
    projects = _with_roles(user)
    return projects if user.is_superuser else projects.filter(memberships__user=user)


def _with_roles(user: User) -> QuerySet[Project]:
    membership = Membership.objects.filter(project=OuterRef("pk"), user=user)
    present = Project.objects.filter(is_deleted=False)
    return present.annotate(held_roles=Subquery(membership.values("roles")))


@prepared
def _named(slug: str, user: User) -> QuerySet[Project]:
    return _with_roles(user).filter(slug=slug)


def roles_in(project: Project, user: User) -> set[Role]:
    """The roles of a person in a project that came from `projects_of`."""
    held = set(map(Role, cast(Any, project).held_roles))
    return held | STAFF if user.is_superuser else held


def needs_one_of(roles: Collection[Role]) -> str:
    names = " or ".join(f"“{role.label}”" for role in Role if role in roles)
    return f"This needs the role {names} in this project."


def requires(*roles: Role) -> Callable[[View], View]:
    """Admit those who hold any of these roles. To outsiders, the project does not exist."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: ProjectRequest, slug: str, **arguments: Any) -> HttpResponseBase:
            project = next(iter(_named(slug, request.user)), None)
            if not (project and (held := roles_in(project, request.user))):
                raise Http404
            request.project, request.roles = project, held
            if held.isdisjoint(roles):
                raise PermissionDenied(needs_one_of(roles))
            return view(request, **arguments)

        return guarded

    return decorate
