# SPDX-License-Identifier: GPL-3.0-or-later
"""A Qt display for a sink's reports. It needs PyQt5, which the rest of the package does not."""

from .block import topology_display
from .panel import TopologyPanel

__all__ = ["TopologyPanel", "topology_display"]
