// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Tails of the few distributions in use. Boost.Math is slow to compile, so only one file
// includes it.
namespace gr::chowliu {

double normal_cdf(double z);
double student_cdf(double t, double degrees_of_freedom);
//! The chance that a Gamma variable of this shape exceeds \p ratio times its mean.
double gamma_tail(double shape, double ratio);
//! The same, where that mean is itself measured by a Gamma variable of \p mean_shape.
double gamma_ratio_tail(double shape, double mean_shape, double ratio);
//! The multiple of its mean that a Gamma variable exceeds with this chance.
double gamma_threshold(double shape, double chance);

} // namespace gr::chowliu
