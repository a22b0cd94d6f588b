# SPDX-License-Identifier: GPL-3.0-or-later
id: chowliu_topology_display
label: QT GUI Topology Display
category: '[Chow-Liu]'
flags: [python, need_qt_gui]

parameters:
- id: title
  label: Title
  dtype: string
  hide: ${ 'none' if title else 'part' }
- id: gui_hint
  label: GUI Hint
  dtype: gui_hint
  hide: part

inputs:
- domain: message
  id: topology

templates:
  imports: from gnuradio.chowliu.widget import topology_display
  make: |-
    <% win = 'self.%s.qwidget()' % id %>\
    topology_display(${title})
    ${gui_hint() % win}

documentation: |-
  Draws the latest report of a Topology Sink.

  An edge's width is its MI rate, and an arrow points away from its source. A dashed edge is in doubt, and a dotted line is its closest rival. Hidden nodes are dashed boxes. Click an edge for its coherence and its MI rate over time. The mouse wheel zooms.

file_format: 1
