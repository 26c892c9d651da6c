from dataclasses import asdict
from pathlib import Path

from django.db import transaction

from accounts.models import User
from accounts.refusal import Refusal
from annotation.annotations.models import Revision
from annotation.projects.models import Project
from annotation.questions.models import Split
from annotation.snapshots.models import Snapshot
from generation.catalogue import choose_model
from generation.starting import DEFAULT_MODEL
from jobs.lifecycle import start_job
from jobs.models import Queue
from training.config import TrainingConfig
from training.examples import Method
from training.models import Run

DEFAULT_SEED = 0
LARGEST_SEED = 2**31 - 1


@transaction.atomic
def start_run(
    *,
    project: Project,
    method: Method,
    model: str | Path = DEFAULT_MODEL,
    snapshot: Snapshot | None = None,
    config: TrainingConfig | None = None,
    seed: int = DEFAULT_SEED,
    by: User | None,
    in_foreground: bool = False,
) -> Run:
    """Fine-tune a model on a snapshot, by default on a new one of everything that counts."""
    base = choose_model(project, model)
    if snapshot is None:
        _require_annotations(project)
        snapshot = Snapshot.objects.create(project=project)
    elif snapshot.project_id != project.pk:
        raise Refusal(f"{snapshot} belongs to another project.")
    elif not snapshot.frozen_at:
        raise Refusal(f"{snapshot} is not frozen yet.")
    elif not snapshot.annotation_count:
        raise Refusal(f"{snapshot} holds no annotations, so there is nothing to learn from.")
    return project.runs.create(
        snapshot=snapshot,
        method=method,
        base_model=base.name,
        settings=asdict(config or TrainingConfig()),
        seed=seed,
        job=start_job(kind="training", queue=Queue.GPU, by=by, in_foreground=in_foreground),
    )


def _require_annotations(project: Project) -> None:
    counting = Revision.objects.counting().filter(annotation__project=project)
    if not counting.exists():
        raise Refusal(
            "No annotation counts yet, so there is nothing to learn from. "
            "Annotate some chains, or import annotations."
        )
    if not counting.filter(annotation__chain__question__split=Split.TRAIN).exists():
        raise Refusal(
            "Every annotation that counts is on a test question, and those never enter training. "
            "Annotate some chains of the train split."
        )
