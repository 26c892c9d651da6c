"""Test questions that repeat a training question in other case, punctuation or wrapping."""

from collections.abc import Iterator

from annotation.projects.models import Project
from annotation.questions.models import Split


def leaked_ids(project: Project) -> set[int]:
    """Return the ids of the test questions that evaluation must leave out."""
    in_training = {key for _, keys in keys_in(project, Split.TRAIN) for key in keys}
    return {pk for pk, keys in keys_in(project, Split.TEST) if not in_training.isdisjoint(keys)}


def keys_in(project: Project, split: str) -> Iterator[tuple[int, set[int]]]:
    """Yield each question's id and keys. Two questions match if they have a key in common."""
    rows = project.questions.filter(split=split).values_list("pk", "wording_key", "core_key")
    return ((pk, {wording, core}) for pk, wording, core in rows.iterator())
