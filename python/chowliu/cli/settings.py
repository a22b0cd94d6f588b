# SPDX-License-Identifier: GPL-3.0-or-later
"""An option for each of the estimator's settings."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import Any

from .._native import setting_fields
from . import values

# What a default's type does not tell.
_FORMS: dict[str, dict[str, Any]] = {
    "method": {"choices": ("robust", "bartlett")},
    "labels": {"type": values.list_of(str), "metavar": "NAME,..."},
    "bands": {"type": values.list_of(values.band), "metavar": "LOW:HIGH,..."},
    "delays": {"type": values.list_of(values.whole), "metavar": "N,..."},
    "require": {"type": values.list_of(str), "metavar": "A:B,..."},
    "forbid": {"type": values.list_of(str), "metavar": "A:B,..."},
    "horizon": {"type": values.span, "metavar": "N"},
}
_FORMS_BY_TYPE: dict[type, dict[str, Any]] = {
    bool: {"action": argparse.BooleanOptionalAction},
    int: {"type": values.whole, "metavar": "N"},
    float: {"type": values.number, "metavar": "X"},
}


def add_settings(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("estimator settings")
    for name, default, description in setting_fields():
        form = _FORMS.get(name) or _FORMS_BY_TYPE[type(default)]
        if isinstance(default, list):
            form = {**form, "action": "extend"}
        elif default:
            description += f" (default: {'yes' if default is True else default})"
        group.add_argument(f"--{name.replace('_', '-')}", help=description, **form)


def given_settings(options: argparse.Namespace, labels: Sequence[str],
                   sample_rate: float | None) -> dict[str, Any]:
    """The settings that were given, as the estimator takes them."""
    given = {name: getattr(options, name) for name, _, _ in setting_fields()}
    given = {name: value for name, value in given.items() if value is not None}
    for name in {"require", "forbid"} & given.keys():
        given[name] = [values.pair(text, given.get("labels", labels)) for text in given[name]]
    if "horizon" in given:
        given["horizon"] = given["horizon"].samples(sample_rate)
    return given
