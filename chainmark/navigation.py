"""The links at the top of each page, grouped by what each role does."""

from dataclasses import dataclass
from typing import Any, cast

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from accounts.models import User
from annotation.models.projects import ANNOTATORS, EVERYONE, LEADS, ML, STAFF, Role
from annotation.services.notes import unread
from annotation.web.crowd.middleware import NOT_FOR_WORKERS

# Each group's links, with their routes and who sees them. A link is in the first group that has it.
GROUPS = {
    "Overview": [("Overview", "overview", EVERYONE)],
    "Annotate": [
        ("Annotate", "annotate", ANNOTATORS),
        ("My work", "my_work", ANNOTATORS),
        ("Guidelines", "guidelines", ANNOTATORS),
    ],
    "Lead": [
        ("Rounds", "rounds", LEADS),
        ("Review", "review", LEADS),
        ("Team", "team", LEADS),
        ("Reliability", "reliability", LEADS),
        ("Guidelines", "guidelines", LEADS),
        ("Settings", "project_settings", LEADS),
    ],
    "Data": [
        ("Questions", "questions", STAFF),
        ("Chains", "chains", STAFF),
        ("Annotations", "annotations", STAFF),
        ("Suggestions", "suggesters", STAFF),
        ("Compare sources", "comparison", STAFF),
        ("Webhooks", "webhooks", STAFF),
    ],
    "Train": [("Snapshots", "snapshots", ML), ("Models", "runs", ML)],
    "Feedback": [("Feedback", "inbox", ANNOTATORS | LEADS)],
}
# So many links fit in a row, and need no menus.
MOST_UNGROUPED = 5

ADMIN_SECTIONS = [
    ("Projects", "projects"),
    ("People", "people"),
    ("Workers", "workers"),
    ("Model servers", "servers"),
    ("Log", "site_log"),
]


@dataclass(frozen=True)
class Link:
    label: str
    url: str
    is_current: bool


@dataclass(frozen=True)
class Group:
    """A menu, or a plain link if it holds only one."""

    label: str
    links: list[Link]

    @property
    def is_current(self) -> bool:
        return any(link.is_current for link in self.links)


def navigation(request: HttpRequest) -> dict[str, Any]:
    everywhere = {
        "time_zone": timezone.get_current_timezone_name,
        "cookie_path": settings.SESSION_COOKIE_PATH,
    }
    if (project := getattr(request, "project", None)) is None:
        return everywhere | {
            "sections": lambda: _of_the_site(request),
            "single_sign_on": settings.OIDC_NAME,
        }
    roles: set[Role] = getattr(request, "roles", set())
    return everywhere | {
        "project": project,
        "roles": roles,
        "sections": lambda: _of_a_project(request, project.slug, roles),
        "unread": lambda: unread(project, cast(User, request.user)).count() if roles - ML else 0,
    }


def _of_a_project(request: HttpRequest, slug: str, roles: set[Role]) -> list[Group]:
    hidden = NOT_FOR_WORKERS if cast(User, request.user).is_crowd_worker else set()
    urls, group_of = {}, {}
    for group, links in GROUPS.items():
        for label, route, admitted in links:
            if admitted & roles and label not in urls and route not in hidden:
                urls[label], group_of[label] = reverse(route, args=[slug]), group
    groups: dict[str, list[Link]] = {}
    for link in _linked(request, urls):
        name = group_of[link.label] if len(urls) > MOST_UNGROUPED else link.label
        groups.setdefault(name, []).append(link)
    return [Group(*each) for each in groups.items()]


def _of_the_site(request: HttpRequest) -> list[Group]:
    # A request that failed early has no user.
    is_admin = hasattr(request, "user") and request.user.is_superuser
    urls = {label: reverse(route) for label, route in ADMIN_SECTIONS if is_admin}
    return [Group(link.label, [link]) for link in _linked(request, urls)]


def _linked(request: HttpRequest, urls: dict[str, str]) -> list[Link]:
    # Every address begins with that of the list of projects.
    above = (url for url in urls.values() if url != reverse("projects"))
    current = max(filter(request.path.startswith, above), key=len, default=request.path)
    return [Link(label, url, url == current) for label, url in urls.items()]
