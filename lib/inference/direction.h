// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "spectra/coherency.h"

#include <optional>

namespace gr::chowliu {

/*!
 * The input that drives the other, if the data shows it.
 *
 * Each input is reduced to its innovations by its minimum-phase factor. Those of a source
 * correlate with its target's later ones, and not with earlier ones. \p removed_delay is
 * by how much b was advanced to meet a.
 */
std::optional<int>
find_source(const coherency_matrix& coherency, int a, int b, double removed_delay);

} // namespace gr::chowliu
