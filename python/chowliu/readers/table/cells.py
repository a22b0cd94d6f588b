# SPDX-License-Identifier: GPL-3.0-or-later
"""What a cell holds, and how a table writes its numbers."""

from __future__ import annotations

import enum
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .stamps import is_stamp

_MISSING = re.compile(r"|[-?.–—]+|[+-]?nan|na[nt]?|n/a|n\.a\.|null|none|missing|<na>|#+"
                      r"|#[\w/]+[!?]|#n/?[av]|#n/d|err:\d+|-?1\.#(ind|qnan)\d*", re.I)
_QUANTITY = re.compile(r"[-+(<>$€£ ]*\d+(?:[.,]\d+)+(?:e[-+]?\d+)? ?[^\d\s]{0,5}", re.I)


def _number_pattern(decimal: str, groups: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{groups}]\d{{3}})+)" if groups else r"\d+"
    return re.compile(rf"[+-]?(?:(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[+-]?\d+)?"
                      r"|inf|infinity)", re.I)


_GROUPED = {".": _number_pattern(".", ", '’"), ",": _number_pattern(",", ". '’")}
_PLAIN = {".": _number_pattern(".", ""), ",": _number_pattern(",", "")}


class Kind(enum.Enum):
    MISSING = enum.auto()
    NUMBER = enum.auto()
    QUANTITY = enum.auto()  # nearly a number: (1.5), 1.5- or 1.5 mV
    STAMP = enum.auto()  # a date, a time of day, or both
    WORD = enum.auto()


def tidy(cell: str) -> str:
    """Plain digits, spaces and minus signs in place of the typographic ones."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-")
    return cell.strip()


def kind_of(cell: str, missing: Sequence[str] = ()) -> Kind:
    cell = tidy(cell)
    if _GROUPED["."].fullmatch(cell) or _GROUPED[","].fullmatch(cell):
        return Kind.NUMBER
    if _MISSING.fullmatch(cell) or cell in missing:
        return Kind.MISSING
    if is_stamp(cell):
        return Kind.STAMP
    return Kind.QUANTITY if _QUANTITY.fullmatch(cell) else Kind.WORD


@dataclass(frozen=True)
class NumberStyle:
    decimal: str
    grouped: bool  # the other mark may group thousands: only if the decimal mark is certain

    def parse(self, cell: str) -> float | None:
        """NaN for a missing value, and None for anything but a number in this style."""
        cell = tidy(cell)
        if (_GROUPED if self.grouped else _PLAIN)[self.decimal].fullmatch(cell):
            other = "," if self.decimal == "." else "."
            return float(re.sub(f"[{other} '’]", "", cell).replace(",", "."))
        return float("nan") if _MISSING.fullmatch(cell) else None


def number_style(cells: Iterable[str], separator: str | None) -> NumberStyle:
    """The style that the cells show.

    Raises:
        ValueError: if they fit both styles, with different meanings.
    """
    votes = {".": 0, ",": 0}
    either, whole = [], False  # cells such as 1.234; and whether any has no mark at all
    for cell in map(tidy, cells):
        marks = [mark for mark in votes if _GROUPED[mark].fullmatch(cell)]
        if len(marks) == 1:
            votes[marks[0]] += 1
        elif marks and ("." in cell or "," in cell):
            either.append(cell)
        elif marks:
            whole = True
    if any(votes.values()):
        return NumberStyle(max(votes, key=votes.__getitem__), True)
    if not either:
        return NumberStyle("," if separator == ";" else ".", False)
    mark = "." if "." in either[0] else ","
    if whole and (separator, mark) != (",", "."):
        raise ValueError(f"{either[0]!r} may have a decimal mark or a thousands separator; "
                         "give the decimal mark with --decimal")
    return NumberStyle(mark, False)
