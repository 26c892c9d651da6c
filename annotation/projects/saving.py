from django.core.validators import slug_re
from django.db import transaction

from accounts.models import User
from accounts.refusal import Refusal
from annotation.guidelines.default import DEFAULT_GUIDELINES
from annotation.projects.default_types import DEFAULT_ERROR_TYPES
from annotation.projects.error_types import add_error_type
from annotation.projects.models import Project, Role
from annotation.projects.team import add_roles
from annotation.text.answers import AnswerKind

LONGEST_SLUG = 50
SETTINGS = ["name", "wants_subquestions", "reveals_reference"]


def check_slug(slug: str) -> None:
    if not slug_re.fullmatch(slug) or len(slug) > LONGEST_SLUG:
        raise Refusal(
            f"“{slug}” cannot be a project's short name. Use up to {LONGEST_SLUG} letters, "
            "digits, hyphens and underscores."
        )


@transaction.atomic
def create_project(*, slug: str, name: str, kind: AnswerKind, by: User | None) -> Project:
    """Make a project with the default error types. Its maker holds every role."""
    check_slug(slug)
    project, is_new = Project.objects.get_or_create(
        slug=slug, defaults={"name": name, "answer_kind": kind}
    )
    if not is_new:
        raise Refusal(f"There is a project with the short name “{slug}” already.")
    for default in DEFAULT_ERROR_TYPES:
        add_error_type(project=project, **default)
    project.guidelines.create(number=1, text=DEFAULT_GUIDELINES)
    if by:
        add_roles(project=project, user=by, roles=Role.values, by=by)
    return project


def save_settings(project: Project) -> None:
    """Only those, or a save could undo a deletion that came while it was being typed."""
    project.save(update_fields=SETTINGS)
