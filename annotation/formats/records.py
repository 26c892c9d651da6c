"""A line of the `chainmark` format. Every layout is read into this, and snapshots hold it."""

from typing import Annotated, Literal

from pydantic import AwareDatetime, BaseModel, Field, JsonValue, NonNegativeInt

from annotation.annotations.content import Content, Text, Texts
from annotation.text.answers import AnswerKind

Key = Annotated[str, Field(pattern=r"^[a-z0-9_-]{1,50}$")]
LabelledBy = Literal["person", "model"]


class RevisionRecord(Content):
    flags: list[Key] = []
    created_at: AwareDatetime | None = None
    saw_reference: bool = False
    active_ms: NonNegativeInt | None = None


class AnnotationRecord(RevisionRecord):
    """The latest revision, with the earlier ones under `revisions`."""

    annotator: Text | None = None
    state: Literal["submitted", "returned", "accepted", "rejected"] = "submitted"
    final: bool = False
    labelled_by: LabelledBy = "person"
    revisions: list[RevisionRecord] = []


class ChainRecord(BaseModel):
    model: Text = ""
    text: Text = ""
    answer: Text | None = None
    # None until `text` has been split.
    steps: Texts | None = None
    prompt: Text = ""
    settings: dict[str, JsonValue] = {}


class ErrorTypeRecord(BaseModel):
    key: Key
    name: Text
    definition: Text = ""
    example: Text = ""


class Record(BaseModel):
    id: Text = ""
    question: Text
    choices: Texts = []
    reference_answer: Text | None = None
    # What a new project takes. Without it, the kind is inferred from the file's answers.
    answer_kind: AnswerKind | None = None
    facts: Texts = []
    split: Literal["train", "test"] | None = None
    labelled_by: LabelledBy = "person"
    chain: ChainRecord | None = None
    annotations: list[AnnotationRecord] = []
    # Defines the types beyond the default four that this line's annotations use.
    error_types: list[ErrorTypeRecord] = []
