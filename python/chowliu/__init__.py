# SPDX-License-Identifier: GPL-3.0-or-later
"""Listens to several signals and tells how they are connected."""

from ._native import Link, Network, __version__

__all__ = [
    "Link",
    "Network",
    "__version__",
]
