// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "spectra/segment_spectra.h"
#include "support/raise_flag.h"

namespace gr::chowliu {

//! Raises non_finite for what the block held, but for the filler in known gaps.
void raise_non_finite(flag_map& flags,
                      const history& samples,
                      const segment_spectra& block);

//! Raises realigned for the inputs that \p changes move against the rest, if any.
void raise_realigned(flag_map& flags, const alignment& changes, index_t position);

} // namespace gr::chowliu
