# SPDX-License-Identifier: GPL-3.0-or-later
"""The block that passes messages from the scheduler's threads to Qt's."""

from __future__ import annotations

from collections import deque

import pmt
from gnuradio import gr
from PyQt5 import QtCore, QtWidgets

from .._native import decode
from .panel import TopologyPanel

# Twice the rate at which a sink reports.
_REFRESH_MS = 100


class topology_display(gr.basic_block):
    """Shows the latest message on its "topology" port. Make it on Qt's thread."""

    def __init__(self, title: str = "", parent: QtWidgets.QWidget | None = None) -> None:
        gr.basic_block.__init__(self, name="topology_display", in_sig=None, out_sig=None)
        self._latest: deque[pmt.pmt_base] = deque(maxlen=1)
        self.message_port_register_in(pmt.intern("topology"))
        self.set_msg_handler(pmt.intern("topology"), self._keep)

        self._panel = TopologyPanel(title, parent)
        timer = QtCore.QTimer(self._panel)
        timer.timeout.connect(self.refresh)
        timer.start(_REFRESH_MS)

    def qwidget(self) -> TopologyPanel:
        """The widget, to be put into a window."""
        return self._panel

    def refresh(self) -> None:
        """Shows the message that is waiting, if any. A timer calls this."""
        if self._latest:
            try:
                report = decode(self._latest.pop())
            except ValueError as error:
                gr.logger(self.alias()).warn(f"ignored a message: {error}")
            else:
                self._panel.show_report(report)
        self._panel.show_age()

    def _keep(self, message: pmt.pmt_base) -> None:
        self._latest.append(message)
