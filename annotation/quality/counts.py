"""The table of error types, and of flags."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.db.models import Count

from annotation.annotations.checks import CHECKS
from annotation.annotations.content import NO_ERROR
from annotation.annotations.models import AnnotationQuerySet, Revision
from annotation.projects.models import Project
from annotation.quality.agreement import alphas
from annotation.quality.shares import Share


@dataclass(frozen=True)
class Counts:
    """Of the annotations that count. One may have several types, and several flags."""

    total: int
    flagged: int
    error_types: dict[str, Share]
    flags: dict[str, Share]


def count_annotations(project: Project, annotations: AnnotationQuerySet) -> Counts:
    types: Counter[str] = Counter()
    flags: Counter[str] = Counter()
    total = flagged = 0
    groups = annotations.counting().order_by().values_list("error_types", "flags")
    for marked, failed, size in groups.annotate(size=Count("*")):
        types.update(dict.fromkeys(marked or [NO_ERROR], size))
        flags.update(dict.fromkeys(failed, size))
        total += size
        flagged += size if failed else 0
    return Counts(
        total=total,
        flagged=flagged,
        error_types={key: Share(types[key], total) for key in [NO_ERROR, *project.types]},
        flags={key: Share(flags[key], total) for key in CHECKS},
    )


def project_stats(project: Project) -> dict[str, Any]:
    """What `chainmark stats --json` prints."""
    counts = count_annotations(project, project.annotations.all())
    blind = Revision.objects.blind().filter(annotation__project=project)
    return {
        "questions": project.questions.count(),
        "chains": project.chains.count(),
        "annotations": counts.total,
        "flagged": counts.flagged,
        "error_types": {key: share.part for key, share in counts.error_types.items()},
        "flags": {key: share.part for key, share in counts.flags.items()},
        "agreement": alphas(blind.values_list("annotation__chain", "error_types"), project.types),
    }
