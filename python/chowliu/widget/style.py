# SPDX-License-Identifier: GPL-3.0-or-later
"""Colours that read on light and dark themes, and apart for the colour-blind."""

from PyQt5.QtGui import QColor

SURE = QColor("#2a7ab9")
DOUBTFUL = QColor("#e08a00")
SELECTED = QColor(42, 122, 185, 70)
MUTED = QColor("#8a8a8a")
GRID = QColor(138, 138, 138, 60)
