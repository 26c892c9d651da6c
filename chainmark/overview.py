"""Where a project's loop stands, and what to do next."""

from dataclasses import dataclass

from django.http import HttpResponse
from django.shortcuts import redirect, render

from annotation.projects.access import STAFF, ProjectRequest, requires
from annotation.projects.models import Role
from annotation.quality.counts import count_annotations
from annotation.rounds.models import Round
from annotation.rounds.progress import with_progress
from jobs.models import ACTIVE, JobState

LEAD, ML, ANNOTATOR = {Role.LEAD}, {Role.ML}, {Role.ANNOTATOR}


@dataclass(frozen=True)
class Link:
    label: str
    route: str
    roles: set[Role]


# Each stage's list, and the action that makes its first row.
STAGES = [
    (Link("Questions", "questions", STAFF), Link("Import questions", "import", STAFF)),
    (Link("Chains", "chains", STAFF), Link("Generate chains", "generate", STAFF)),
    (Link("Rounds", "rounds", LEAD), Link("Plan a round", "new_round", LEAD)),
    (Link("Annotations", "annotations", STAFF), Link("Start annotating", "annotate", ANNOTATOR)),
    (Link("Snapshots", "snapshots", ML), Link("Export a snapshot", "snapshots", ML)),
    (Link("Trained models", "runs", ML), Link("Train a model", "runs", ML)),
]


@requires(*Role)
def overview(request: ProjectRequest) -> HttpResponse:
    project = request.project
    if request.roles.isdisjoint(STAFF):
        return redirect("annotate", project.slug)

    counts = count_annotations(project, project.annotations.all())
    sizes = [
        project.questions.count(),
        project.chains.count(),
        project.rounds.count(),
        counts.total,
        project.snapshots.exclude(frozen_at=None).count(),
        project.runs.filter(job__state=JobState.DONE).count(),
    ]
    reached = max((place for place, size in enumerate(sizes, start=1) if size), default=0)
    following = [action for _, action in STAGES[reached : reached + 1]]
    generation = project.generations.select_related("job").order_by("pk").last()
    is_news = generation is not None and generation.job.state in [*ACTIVE, JobState.FAILED]
    context = {
        "stages": [
            (stage, size, bool(stage.roles & request.roles))
            for (stage, _), size in zip(STAGES, sizes, strict=True)
        ],
        "next": next((action for action in following if action.roles & request.roles), None),
        "counts": counts,
        "generation": generation if is_news else None,
        "rounds": with_progress(project.rounds.filter(state=Round.State.OPEN)),
    }
    return render(request, "overview.html", context)
