// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "spectra/coherency.h"

namespace gr::chowliu {

//! Do the live inputs sum to zero, but for rounding, as no tree's inputs would?
bool is_average_referenced(const coherency_matrix& coherency);

//! Replaces the coherencies and powers of such inputs by those that they most likely had
//! before their average was taken out, given that they then formed a forest.
void restore_common_part(coherency_matrix& coherency);

} // namespace gr::chowliu
