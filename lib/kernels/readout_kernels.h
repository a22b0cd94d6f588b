// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// The loops over bins that a readout runs for many pairs. A row is \p bins real parts and
// then \p bins imaginary parts, and \p bins is a whole number of groups.
namespace gr::chowliu::kernels {

//! out = (the sum of \p count rows) * scale_a * scale_b; \p out may be one of the rows.
void sum_and_scale(const float* const* rows,
                   int count,
                   const float* scale_a,
                   const float* scale_b,
                   int bins,
                   float* out);

//! Step 4: the sum of -weights[k] ln(1 - |R[k]|^2). Stores the logarithms if asked.
float information(const float* row, const float* weights, int bins, float* density);

//! The same for the partial coherency of a and b given c. A sign of -1 conjugates a row.
struct triangle_rows {
    const float* ab = nullptr;
    const float* ac = nullptr;
    const float* cb = nullptr;
    float ac_sign = 1;
    float cb_sign = 1;
};
float partial_information(const triangle_rows& rows,
                          const float* weights,
                          int bins,
                          float* coherence);

//! The weighted log-likelihood that an interleaved \p model coherency gains on the row.
float model_likelihood(const float* row,
                       const float* model,
                       const float* weights,
                       int bins);

struct power_summary {
    float peak = 0;
    float sum = 0;
};
//! Of \p count interleaved complex values.
power_summary summarize_power(const float* values, int count);

} // namespace gr::chowliu::kernels
