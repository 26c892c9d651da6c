"""What a project holds already of a batch of records. Both passes ask in the same way."""

import json
from collections import defaultdict
from collections.abc import Collection

from annotation.annotations.content import Content
from annotation.annotations.models import Revision
from annotation.formats.records import Record
from annotation.projects.models import Project
from annotation.questions.models import Question
from annotation.text.fingerprints import fingerprint

_CONTENT = set(Content.model_fields)


def known_questions(project: Project, fingerprints: Collection[str]) -> dict[str, Question]:
    found = project.questions.filter(fingerprint__in=fingerprints)
    return {question.fingerprint: question for question in found}


def gains(question: Question, record: Record) -> dict[str, object]:
    """Return the fields that a known question lacks and a record has. Nothing is overwritten."""
    offered = {
        "external_id": record.id,
        "reference": record.reference_answer,
        "facts": record.facts,
    }
    gained: dict[str, object] = {
        field: value for field, value in offered.items() if value and not getattr(question, field)
    }
    if record.labelled_by == "model" and gained.keys() - {"external_id"}:
        gained["labelled_by"] = record.labelled_by
    return gained


def known_work(chain_ids: Collection[int]) -> defaultdict[tuple[int, str], set[str]]:
    """Return all that each annotator has said of each chain. The anonymous share the name ""."""
    revisions = Revision.objects.filter(annotation__chain__in=chain_ids)
    rows = revisions.values_list("annotation__chain", "annotation__annotator__pseudonym", "data")
    work = defaultdict(set)
    for chain_id, pseudonym, data in rows:
        work[chain_id, pseudonym or ""].add(_data_fingerprint(data))
    return work


def content_fingerprint(content: Content) -> str:
    return _data_fingerprint(content.model_dump(include=_CONTENT))


def _data_fingerprint(data: object) -> str:
    # PostgreSQL gives keys back in an order of its own.
    return fingerprint(json.dumps(data, sort_keys=True))
