# SPDX-License-Identifier: GPL-3.0-or-later
"""A label for text that users chose."""

from PyQt5 import QtWidgets
from PyQt5.QtCore import Qt


class PlainLabel(QtWidgets.QLabel):
    """Never takes its text for markup, and never widens the window."""

    def __init__(self, text: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        self.setMinimumWidth(1)
        self.setText(text)
