// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "spectra/segmentation.h"

namespace gr::chowliu {

//! The segment length to start from when samples are plentiful.
int preferred_length(int channels, const settings& options);

//! The length to try first on this many samples.
int first_length(int channels, const settings& options, index_t samples);

//! The longest length that may be chosen for narrow signals or long links.
int longest_length(int channels, const settings& options);

//! Bytes that an estimator needs at most, without delays.
double memory_needed(int channels, const segmentation& cut, index_t horizon);

} // namespace gr::chowliu
