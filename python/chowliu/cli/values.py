# SPDX-License-Identifier: GPL-3.0-or-later
"""The forms of option values: 2.4M, 1.5s, lists, ranges and pairs."""

from __future__ import annotations

import csv
import math
import re
from argparse import ArgumentTypeError
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from ..readers.source import find_name, listing

Item = TypeVar("Item")

_PREFIXES = {"k": 1e3, "M": 1e6, "G": 1e9}
_SECONDS = {"us": 1e-6, "ms": 1e-3, "s": 1, "min": 60, "h": 3600, "d": 86400}


def number(text: str) -> float:
    digits = text.strip()
    factor = _PREFIXES.get(digits[-1:], 1)
    try:
        value = float(digits if factor == 1 else digits[:-1]) * factor
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ArgumentTypeError(f"{text!r} is not a number such as 48000, 1e6 or 2.4M")
    return value


def positive(text: str) -> float:
    value = number(text)
    if value <= 0:
        raise ArgumentTypeError(f"{text!r} is not above 0")
    return value


def whole(text: str) -> int:
    if re.fullmatch(r"[-+]?\d+", text):
        return int(text)
    value = number(text)
    if not math.isclose(value, round(value), rel_tol=1e-14):
        raise ArgumentTypeError(f"{text!r} is not a whole number")
    return round(value)


class Span(NamedTuple):
    """A number of samples, or of seconds."""

    amount: float
    is_time: bool = False

    def samples(self, sample_rate: float | None) -> int:
        if not self.is_time:
            return int(self.amount)
        if not sample_rate:
            raise ValueError(f"{self.amount:g} s is no number of samples without a sample rate; "
                             "give --sample-rate")
        return round(self.amount * sample_rate)


def span(text: str) -> Span:
    match = re.fullmatch(rf"(.*[\d.])\s*({'|'.join(_SECONDS)})", text)
    try:
        return Span(number(match[1]) * _SECONDS[match[2]], True) if match else Span(whole(text))
    except ArgumentTypeError:
        raise ArgumentTypeError(f"{text!r} is neither whole samples, as in 50000 or 1M, nor a "
                                f"time, as in 1.5s ({', '.join(_SECONDS)})") from None


def duration(seconds: float) -> str:
    unit = next((unit for unit in reversed(_SECONDS) if seconds >= _SECONDS[unit]), "us")
    return f"{float(f'{seconds / _SECONDS[unit]:.3g}'):g} {unit}"


def list_of(convert: Callable[[str], Item]) -> Callable[[str], list[Item]]:
    """Items between commas. As in CSV, double quotes protect a comma."""
    def parse(text: str) -> list[Item]:
        try:
            return [convert(item) for item in next(csv.reader([text], skipinitialspace=True), [])]
        except csv.Error as error:
            raise ArgumentTypeError(f"{text!r} is not a list on one line") from error
    return parse


def band(text: str) -> tuple[float, float]:
    if text.count(":") != 1:
        raise ArgumentTypeError(f"{text!r} is not a range such as 100:2.5k")
    low, high = text.split(":")
    return number(low), number(high)


def pair(text: str, labels: Sequence[str]) -> tuple[int, int]:
    """Two channels around a colon or a dash, which their labels may hold as well."""
    for mark in re.finditer("[:-]", text):
        a, b = find_name(text[:mark.start()], labels), find_name(text[mark.end():], labels)
        if a is not None and b is not None:
            return a, b
    raise ValueError(f"{text!r} is not a pair A:B of the channels {listing(labels)}")


def channel_range(text: str, labels: Sequence[str]) -> list[str | int]:
    """A label, a number, or the numbers of a range such as 4-7."""
    match = re.fullmatch(r"(\d+)-(\d+)", text)
    if text in labels or not match or int(match[1]) > int(match[2]):
        return [text]
    return list(range(int(match[1]), min(int(match[2]), len(labels)) + 1)) or [text]
