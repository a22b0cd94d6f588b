title: gr-chowliu
version: 0.1.0
brief: Finds how signals are connected, live or from a recording
tags:
  - sdr
  - multi-channel
  - coherence
  - system identification
  - network topology
author:
  - The gr-chowliu contributors
copyright_owner:
  - The gr-chowliu contributors
license: GPL-3.0-or-later
gr_supported_version:
  - "3.10"
description: |-
  Listens to 2 to 2048 signals and tells which feeds which: the Chow-Liu tree of their
  mutual-information rates, with its confidence, its directions and its hidden nodes. It has
  sinks for GRC, a Qt widget, a network simulator, Python and C++ interfaces, and a command
  for recordings.
file_format: 1
