"""CSV and its kin: cells between commas, semicolons, tabs or bars."""

import csv
import re
from collections.abc import Iterator
from itertools import chain

from clevercsv import Detector

from annotation.formats.reading import limits
from annotation.formats.reading.rows import Fault
from annotation.formats.reading.tables import Cells, tidied

_SAMPLE_SIZE = 16_000
_SEPARATOR_LINE = re.compile(r'"?sep=(?P<separator>[^"\r\n])"?[,;\s]*', re.IGNORECASE)

csv.field_size_limit(limits.LONGEST_ROW)


def delimited_cells(lines: Iterator[str]) -> Iterator[Cells | Fault]:
    head = _head(lines)
    sample = "".join(head)[:_SAMPLE_SIZE]
    dialect = Detector().detect(sample, delimiters=",;\t|")
    separator = (dialect and dialect.delimiter) or ","
    if head and (declared := _SEPARATOR_LINE.fullmatch(head[0])):
        separator, head[0] = declared["separator"], "\n"
    # In TSV as programs write it, a quotation mark is text.
    is_unquoted = separator == "\t" and '"' in sample and dialect and not dialect.quotechar

    reader = csv.reader(
        chain(head, lines),
        delimiter=separator,
        quoting=csv.QUOTE_NONE if is_unquoted else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    while True:
        place = f"Line {reader.line_num + 1}"
        try:
            if cells := tidied(next(reader)):
                yield place, cells
        except StopIteration:
            return
        except csv.Error:
            cause = "a cell opens with a quotation mark but does not end with one."
            yield Fault(place, "", f"{cause} Put quotes around the cell, and double those in it.")


def _head(lines: Iterator[str]) -> list[str]:
    head, size = [], 0
    for line in lines:
        head.append(line)
        if (size := size + len(line)) > _SAMPLE_SIZE:
            break
    return head
