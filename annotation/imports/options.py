from typing import IO, Literal

from pydantic import BaseModel, ConfigDict

from annotation.formats.reading.source import Source
from annotation.text.answers import AnswerKind


class Options(BaseModel):
    """How to read a file. Whatever is left out is taken from the file itself."""

    model_config = ConfigDict(extra="forbid")

    # For every question of the file, whatever its row says.
    split: Literal["train", "test"] | None = None
    # From a field of the `chainmark` format to a column.
    mapping: dict[str, str] = {}
    encoding: str = ""
    sheet: str = ""
    # For a new project.
    answer_kind: AnswerKind | None = None
    dry_run: bool = False

    def open(self, file: IO[bytes], name: str) -> Source:
        return Source(file, name, mapping=self.mapping, encoding=self.encoding, sheet=self.sheet)
