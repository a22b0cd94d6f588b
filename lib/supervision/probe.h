// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "conditioning/alignment.h"
#include "supervision/workspace.h"
#include "support/fft.h"

namespace gr::chowliu {

//! One input's samples made fit to correlate: no tones, impulses or strong colour, and
//! nothing outside the bands. Padded with zeros to \p length.
complex_buffer make_probe(const workspace& work,
                          int channel,
                          const track& clock,
                          const interval& span,
                          int length);

} // namespace gr::chowliu
