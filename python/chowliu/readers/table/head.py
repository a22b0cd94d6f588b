# SPDX-License-Identifier: GPL-3.0-or-later
"""Finds, from the first lines of a text file, where its table starts and what it holds."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from bs4 import UnicodeDammit

from ..source import Options, RecordingError
from .cells import Kind, kind_of, tidy
from .clock import names_a_clock

_HEAD_BYTES = 1 << 18
_HEAD_LINES = 400  # enough to get past any preamble, and to see how numbers are written
_LEAST_LINES = 40  # in a table of thousands of columns
_MOST_HEAD_BYTES = 1 << 23
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]  # in turn, where there is no byte-order mark
_RUN = 5  # data rows in a row that mark the table's start
_NUMBER_WEIGHT = 4  # a column is a signal if a fifth of its cells are numbers
_HEADER_ROWS = 3  # names, units and statistics
_UNIT = re.compile(r"-*|[\[(].*[\])]|.*[/°%].*|[kmuµμn]?(V|A|W|Hz|Pa|g|m|s|T)|dB\w*|units?"
                   r"|(volt|amp|ampere|watt|count|second)s?", re.I)

Row = list[str]


@dataclass(frozen=True)
class Head:
    encoding: str
    separator: str | None  # None for runs of spaces
    skipped_lines: int  # above the first row of data
    names: list[str]  # empty strings where there is no header
    units: list[str]
    kinds: list[Kind]
    rows: list[Row]  # the first rows of data, all of one length
    blank_is_missing: bool  # in a single column, an empty cell leaves an empty line

    def cells(self, column: int) -> list[str]:
        """A column's first cells, of the column's own kind."""
        cells = (tidy(row[column]) for row in self.rows)
        return [cell for cell in cells if kind_of(cell) == self.kinds[column]]


def _first_lines(path: Path, encoding: str | None) -> tuple[str, list[str]]:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        if max(head.count(b"\n"), head.count(b"\r")) < _LEAST_LINES:
            head += file.read(_MOST_HEAD_BYTES)
        if file.read(1):
            end = max(head.rfind(b"\n"), head.rfind(b"\r"), 0)
            if not end:
                raise RecordingError(f"{path}: no line ends in its first {len(head):,} bytes; a "
                                     "table needs a row for each sample")
            head = head[:end + end % 2]  # whole lines, and whole UTF-16 units
    encoding = encoding or str(UnicodeDammit(head, user_encodings=_ENCODINGS).original_encoding)
    try:
        text = head.decode(encoding, "replace").removeprefix("\N{BYTE ORDER MARK}")
    except LookupError as error:
        raise RecordingError(f"{path}: {error}") from error
    before, _, after = text.rstrip("\0").partition("\0")
    if after:
        line = before.count("\n") + 1
        raise RecordingError(f"{path}: line {line} holds a NUL byte: the file is damaged, is no "
                             "text, or needs --encoding")
    return encoding, io.StringIO(text, newline=None).readlines()[:_HEAD_LINES]


def _separator(lines: list[str]) -> str | None:
    filled = [re.sub(r'"[^"]*"', "", line).strip("\n ") for line in lines if line.strip()]
    body = filled[len(filled) // 2:]
    # A comma comes last, since it may be a decimal mark.
    for separator in "\t;|":
        if sum(separator in line for line in body) > len(body) / 2:
            return "," if separator == "\t" and all(",\t" in line for line in body) else separator
    if sum("," in line for line in body) <= len(body) / 2:
        spaced = sum(len(line.split()) > 1 for line in body) > len(body) / 2
        return None if spaced else ";"
    if all(re.fullmatch(r"[-+\d,eE]*\d( +[-+]?\d[-+\d,eE]*)+", line) for line in body):
        return None
    if all(re.fullmatch(r"[-+]?\d+(,\d+)?", line) for line in body):
        # One column with decimal commas, unless a header or the digits speak for two.
        titles = [line for line in filled if re.search(r"[^-+\d,]", line)]
        fractions = any("," not in line or re.search(r",0\d", line) for line in body)
        if "," not in titles[-1] if titles else fractions:
            return ";"
    return ","


def _split(path: Path, lines: list[str], separator: str | None) -> list[Row]:
    """A row for each line; a cell that spans lines leaves empty rows after its own."""
    if separator is None:
        lines = [line.replace("\t", " ").strip().removeprefix("#").strip() + "\n" for line in lines]
    reader = csv.reader(lines, delimiter=separator or " ", skipinitialspace=True)
    rows: list[Row] = []
    try:
        for row in reader:
            rows += [row] + [[]] * (reader.line_num - len(rows) - 1)
    except csv.Error as error:
        raise RecordingError(f"{path}: line {len(rows) + 1}: {error}") from error
    return rows


def _trimmed(row: Row) -> Row:
    while row and not row[-1].strip():
        row = row[:-1]
    return row


def _column_kinds(rows: list[list[Kind]], width: int) -> list[Kind]:
    kinds = []
    for column in range(width):
        counts = Counter(row[column] for row in rows if column < len(row))
        del counts[Kind.MISSING]
        # Numbers weigh more, so that a signal with odd cells is refused and not left out.
        counts[Kind.NUMBER] = _NUMBER_WEIGHT * (counts[Kind.NUMBER] + counts.pop(Kind.QUANTITY, 0))
        kinds.append(max(+counts, key=counts.__getitem__, default=Kind.MISSING))
    return kinds


def _is_sparse_data(row: Row, cells: list[Kind], kinds: list[Kind]) -> bool:
    """Whether a row that holds few values, or none, has nothing that data rows would lack."""
    # A title, a rule of dashes and a row of absent units have no such cell.
    has_mark = any(text.strip("-# ") for text, cell in zip(row, cells) if cell != Kind.WORD)
    return has_mark and all(cell in (kind, Kind.MISSING) for cell, kind in zip(cells, kinds))


def _data_start(rows: list[Row], lengths: list[int], cells: list[list[Kind]], kinds: list[Kind]
                ) -> int | None:
    """The first line of data. A faulty cell does not hide it: its row is refused later.

    `lengths` count each row's cells with the empty ones at its end.
    """
    valued = [i for i, kind in enumerate(kinds) if kind in (Kind.NUMBER, Kind.STAMP)]
    start, header, run = None, None, 0
    for line, row in enumerate(rows):
        own = [i for i in valued if i < len(row)]
        words = [i for i in own if cells[line][i] == Kind.WORD]
        values = sum(cells[line][i] in (kinds[i], Kind.QUANTITY) or row[i].lower() == "nan"
                     for i in own)
        if not row or (row[0].startswith("#") and cells[line][0] == Kind.WORD):
            continue
        is_short = 2 * len(own) < len(valued)
        if is_short or not (values or words):
            # Channels that start late leave such rows, with all their separators or below a header.
            fits = lengths[line] > valued[-1] or (header is not None and values > 0)
            if start is None and fits and _is_sparse_data(row, cells[line], kinds):
                start = line
            continue
        if not values and 2 * sum(row[i].strip()[0].isalpha() for i in words) >= len(valued):
            if row == header:
                break
            start, header, run = None, row, 0  # numbers above a header are a preamble's
        elif valued[0] in words:
            # A name and its value, or a header that names channels by numbers, unless a
            # header is above.
            if header and len(header) > valued[-1] and values > len(valued) / 2 and start is None:
                start = line
        elif values:
            start, run = line if start is None else start, run + 1
            if run == _RUN:
                break
    return start


def _is_numbering(row: Row) -> bool:
    """Whether a row reads 0, 1, 2 or 1, 2, 3, as pandas names columns that have no names."""
    names = [cell.strip() for cell in row[1:] if not row[0].strip()] or row
    return len(names) > 1 and any(names == [str(i + first) for i in range(len(names))]
                                  for first in (0, 1))


def _header(above: list[Row], kinds: list[Kind]) -> tuple[Row, Row]:
    """The row of names, and the row of units below it if there is one."""
    numbers = [i for i, kind in enumerate(kinds) if kind == Kind.NUMBER]
    candidates = []
    for row in reversed([row for row in above if row][-_HEADER_ROWS:]):
        names = [name.strip() for name in [row[0].lstrip("#% "), *row[1:]]]
        names += [""] * (len(kinds) - len(names))
        own = [names[i] for i in numbers]
        if 2 * sum(map(bool, own)) >= len(own):
            is_units = len(set(own)) < len(own) or all(map(_UNIT.fullmatch, own))
            candidates.append((names, is_units))
    blank = [""] * len(kinds)
    timed = [any(map(names_a_clock, names)) and all(kind_of(name) == Kind.WORD for name in names)
             for names, _ in candidates]
    for i, (names, is_units) in enumerate(candidates):
        if timed[i] or not (is_units or any(timed)):
            return names, candidates[i - 1][0] if i else blank
    if candidates and sum(map(bool, candidates[0][0])) > (len(kinds) > 1):
        return candidates[0][0], blank
    return blank, blank


def read_head(path: Path, options: Options) -> Head:
    encoding, lines = _first_lines(path, options.encoding)
    separator = options.separator or _separator(lines)
    if separator and len(separator) != 1:
        raise RecordingError(f"{path}: the separator {separator!r} is not one character")
    separator = None if separator == " " else separator
    whole_rows = _split(path, lines, separator)
    rows, lengths = list(map(_trimmed, whole_rows)), list(map(len, whole_rows))
    cells = [[kind_of(cell, options.missing) for cell in row] for row in rows]
    filled = [row for row in cells if row]
    body = filled[len(filled) // 2:]
    kinds = _column_kinds(body, max(map(len, body), default=0))
    start = _data_start(rows, lengths, cells, kinds) if Kind.NUMBER in kinds else None
    if start is None:
        last = next((line.strip() for line in reversed(lines) if line.strip()), "")
        raise RecordingError(f"{path}: no column of numbers; line {len(lines)} is {last[:80]!r}")
    if _is_numbering(rows[start]) and not any(rows[:start]):
        start += 1
    if len(rows) - start < 2:
        raise RecordingError(f"{path}: too short: its numbers fill one line, and a table needs a "
                             "row for each sample")

    # A row that is longer than the rest, and than the header, is a fault and no new column.
    widths = Counter(len(row) for row in rows[start:] if row)
    usual = max((width for width in widths if 10 * widths[width] >= widths.total()), default=1)
    names, units = _header(rows[:start], _column_kinds(cells[start:], usual))
    if len(names) == usual > 1 and not names[-1] and names[0] and _is_row_name(rows[start][0]):
        names = ["", *names[:-1]]  # R leaves its row names out of the header
    width = len(names)
    return Head(encoding, separator, start, names, (units + [""] * width)[:width],
                _column_kinds(cells[start:], width),
                [(row + [""] * width)[:width] for row in rows[start:] if row],
                width == 1 and 3 * rows[start:].count([]) < len(rows) - start)


def _is_row_name(cell: str) -> bool:
    return cell == "1" or kind_of(cell) != Kind.NUMBER
