# SPDX-License-Identifier: GPL-3.0-or-later
"""Dates and times of day, as seconds. A column has one date format throughout."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

DAY = 86400.0

_DATE = (r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{1,2}[-. ]+[a-z]{3,9}[-. ]+\d{2,4}"
         r"|[a-z]{3,9}\.? \d{1,2},? \d{4}|(?:1[89]|2[01])\d\d(?:-?[01]\d|[01]\d[0-3]\d)")
_STAMP = re.compile(
    rf"^(?=.)(?P<date>{_DATE})?(?:(?:^|[T_ ,]+)(?P<hours>\d+):(?P<minutes>\d\d)"
    r"(?::(?P<seconds>\d\d))?(?:[.,](?P<fraction>\d+))? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|[a-z]{2,3}[tz])? ?"
    r"(?:(?P<sign>[+-])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d)?)?)?$", re.I)
COMPACT = re.compile(r"((?:1[89]|2[01])\d\d(?:0\d|1[0-2])(?:[0-2]\d|3[01]))"
                     r"([01]\d|2[0-4])?([0-5]\d)?([0-5]\d)?")


def spell_out(cell: str) -> str:
    """202401311200 as 20240131 12:00:00; anything else as it is."""
    match = COMPACT.fullmatch(cell)
    if not match or len(cell) == len(match[1]):
        return cell
    return f"{match[1]} {match[2]}:{match[3] or '00'}:{match[4] or '00'}"


def is_stamp(cell: str) -> bool:
    return _STAMP.match(cell) is not None


def has_date(cell: str) -> bool:
    match = _STAMP.match(cell)
    return bool(match and match["date"])


def date_formats(cell: str, day_first: bool | None) -> list[str]:
    """The formats that a column may have, given one of its cells: at most two."""
    match = _STAMP.match(cell)
    parts = re.findall(r"\d+|[a-z]+", match["date"] or "", re.I) if match else []
    if not parts:
        return [""]
    year = "%Y" if len(parts[-1]) == 4 else "%y"
    if len(parts) < 3:
        return ["%Y %m" if parts[1:] else "%Y%m%d" if len(parts[0]) == 8 else "%Y%m"]
    if len(parts[0]) == 4 and parts[0].isdigit():
        return ["%Y %m %d"]
    if parts[0].isalpha() or parts[1].isalpha():
        return [f"%b %d {year}" if parts[0].isalpha() else f"%d %b {year}"]
    both = [f"%d %m {year}", f"%m %d {year}"]
    if day_first is None and "." not in cell.split()[0]:  # nobody puts the month first with dots
        return both
    return both[1:] if day_first is False else both[:1]


def to_seconds(cells: Any, formats: list[str]) -> NDArray[np.float64]:
    """Seconds since 1970, or since midnight: a row for each cell, a column for each format.

    What does not parse is NaN. Times without a zone are taken as UTC.
    """
    fields = (cells.map(spell_out) if formats == ["%Y%m%d"] else cells).str.extract(_STAMP)

    def number(name: str) -> Any:
        return fields[name].astype(float).fillna(0).to_numpy()

    hours = number("hours")
    if fields["half"].notna().any():
        half = fields["half"].str.lower()
        hours = np.where(half.isna(), hours, hours % 12 + 12 * (half == "pm"))
    clock = 3600 * hours + 60 * number("minutes") + number("seconds")
    if fields["fraction"].notna().any():
        # Spreadsheets show a time with a fraction as minutes and seconds, such as 12:34.5.
        clock = np.where(fields["fraction"].notna() & fields["seconds"].isna(), clock / 60, clock)
        clock += ("0." + fields["fraction"].fillna("0")).astype(float).to_numpy()
    zone = 3600 * number("zone_hours") + 60 * number("zone_minutes")
    clock -= np.where(fields["sign"] == "-", -zone, zone)
    if formats == [""]:
        return np.where(fields["hours"].notna() & fields["date"].isna(), clock, np.nan)[:, None]

    codes, dates = pd.factorize(fields["date"].fillna(""))
    # Words are cut to the three letters of %b, and all marks become spaces.
    dates = pd.Series(dates).str.replace(r"(?i)((?<=[a-z]{3})[a-z]*)?[-/., ]+", " ", regex=True)
    days = [pd.to_datetime(dates, format=format, errors="coerce") for format in formats]
    midnights = [(day - pd.Timestamp(0)).dt.total_seconds().to_numpy() for day in days]
    return np.stack([midnight[codes] + clock for midnight in midnights], axis=1)
