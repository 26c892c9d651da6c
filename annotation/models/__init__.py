"""A module for each subject. Importing them here is how Django finds their models."""

from annotation.models import (  # noqa: F401
    annotations,
    continuations,
    crowd,
    editor,
    gold,
    guidelines,
    imports,
    log,
    notes,
    projects,
    questions,
    review,
    rounds,
    snapshots,
    suggestions,
    webhooks,
)
