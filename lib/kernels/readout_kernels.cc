// SPDX-License-Identifier: GPL-3.0-or-later
#include "kernels/readout_kernels.h"

#include "spectra/frequency_grid.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/readout_kernels.cc"
#include "kernels/targets.h"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gr::chowliu::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using tag = hn::CappedTag<float, group_bins>;
using vec = hn::Vec<tag>;
constexpr std::ptrdiff_t lanes = hn::MaxLanes(tag());
constexpr tag d;

HWY_INLINE vec norm(vec real, vec imag) { return hn::MulAdd(real, real, imag * imag); }
HWY_INLINE vec capped(vec coherence)
{
    return hn::Min(coherence, hn::Set(d, max_coherence));
}
HWY_INLINE vec nats(vec coherence) { return hn::Neg(hn::Log1p(d, hn::Neg(coherence))); }
HWY_INLINE float total(vec values) { return hn::GetLane(hn::SumOfLanes(d, values)); }

void sum_and_scale_on_target(const float* const* rows,
                             int count,
                             const float* scale_a,
                             const float* scale_b,
                             int bins,
                             float* out)
{
    for (std::ptrdiff_t part = 0; part <= bins; part += bins) {
        for (std::ptrdiff_t bin = 0; bin < bins; bin += lanes) {
            vec sum = hn::Zero(d);
            for (int row = 0; row < count; ++row) {
                sum += hn::LoadU(d, rows[row] + part + bin);
            }
            hn::StoreU(sum * hn::LoadU(d, scale_a + bin) * hn::LoadU(d, scale_b + bin),
                       d,
                       out + part + bin);
        }
    }
}

float information_on_target(const float* row,
                            const float* weights,
                            int bins,
                            float* density)
{
    // Short float sums, added in double, hold their precision at any segment length.
    constexpr std::ptrdiff_t run = 1024;
    double result = 0;
    for (std::ptrdiff_t first = 0; first < bins; first += run) {
        vec sum = hn::Zero(d);
        for (std::ptrdiff_t bin = first;
             bin < std::min<std::ptrdiff_t>(first + run, bins);
             bin += lanes) {
            const vec value = nats(
                capped(norm(hn::LoadU(d, row + bin), hn::LoadU(d, row + bins + bin))));
            if (density != nullptr) {
                hn::StoreU(value, d, density + bin);
            }
            sum = hn::MulAdd(value, hn::LoadU(d, weights + bin), sum);
        }
        result += total(sum);
    }
    return static_cast<float>(result);
}

// (R_ab - R_ac R_cb) / sqrt((1 - g_ac)(1 - g_cb))
float partial_information_on_target(const triangle_rows& rows,
                                    const float* weights,
                                    int bins,
                                    float* coherence)
{
    const vec one = hn::Set(d, 1);
    vec sum = hn::Zero(d);
    for (std::ptrdiff_t bin = 0; bin < bins; bin += lanes) {
        const vec ac_real = hn::LoadU(d, rows.ac + bin);
        const vec ac_imag = hn::LoadU(d, rows.ac + bins + bin) * hn::Set(d, rows.ac_sign);
        const vec cb_real = hn::LoadU(d, rows.cb + bin);
        const vec cb_imag = hn::LoadU(d, rows.cb + bins + bin) * hn::Set(d, rows.cb_sign);
        const vec real =
            hn::LoadU(d, rows.ab + bin) - hn::MulSub(ac_real, cb_real, ac_imag * cb_imag);
        const vec imag = hn::LoadU(d, rows.ab + bins + bin) -
                         hn::MulAdd(ac_real, cb_imag, ac_imag * cb_real);
        const vec unexplained = (one - capped(norm(ac_real, ac_imag))) *
                                (one - capped(norm(cb_real, cb_imag)));
        const vec partial = capped(norm(real, imag) / unexplained);
        if (coherence != nullptr) {
            hn::StoreU(partial, d, coherence + bin);
        }
        sum = hn::MulAdd(nats(partial), hn::LoadU(d, weights + bin), sum);
    }
    return total(sum);
}

// -ln(1 - |G|^2) + 2 (Re(conj(G) R) - |G|^2) / (1 - |G|^2)
float model_likelihood_on_target(const float* row,
                                 const float* model,
                                 const float* weights,
                                 int bins)
{
    // Smoothing can overshoot 1, where the likelihood is unbounded.
    const vec free_limit = hn::Set(d, 0.9F);
    const vec one = hn::Set(d, 1);
    vec sum = hn::Zero(d);
    for (std::ptrdiff_t bin = 0; bin < bins; bin += lanes) {
        const vec real = hn::LoadU(d, row + bin);
        const vec imag = hn::LoadU(d, row + bins + bin);
        vec model_real;
        vec model_imag;
        hn::LoadInterleaved2(d, model + 2 * bin, model_real, model_imag);
        vec coherence = norm(model_real, model_imag);
        vec overlap = hn::MulAdd(model_real, real, model_imag * imag);
        if (!hn::AllTrue(d, coherence < free_limit)) {
            const vec limit = capped(hn::Max(norm(real, imag), free_limit));
            overlap *= hn::Sqrt(limit / hn::Max(coherence, limit));
            coherence = hn::Min(coherence, limit);
        }
        const vec misfit = (overlap - coherence) / (one - coherence);
        sum = hn::MulAdd(
            nats(coherence) + misfit + misfit, hn::LoadU(d, weights + bin), sum);
    }
    return total(sum);
}

power_summary summarize_power_on_target(const float* values, int count)
{
    vec peak = hn::Zero(d);
    vec sum = hn::Zero(d);
    std::ptrdiff_t n = 0;
    for (; n + lanes <= count; n += lanes) {
        vec real;
        vec imag;
        hn::LoadInterleaved2(d, values + 2 * n, real, imag);
        const vec power = norm(real, imag);
        peak = hn::Max(peak, power);
        sum += power;
    }
    power_summary summary{ hn::GetLane(hn::MaxOfLanes(d, peak)), total(sum) };
    for (; n < count; ++n) {
        const float power =
            values[2 * n] * values[2 * n] + values[2 * n + 1] * values[2 * n + 1];
        summary.peak = std::max(summary.peak, power);
        summary.sum += power;
    }
    return summary;
}

} // namespace gr::chowliu::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::chowliu::kernels {

// clang-format off
CHOWLIU_DISPATCH(void, sum_and_scale,
    (const float* const* rows, int count, const float* scale_a, const float* scale_b,
     int bins, float* out),
    (rows, count, scale_a, scale_b, bins, out))
CHOWLIU_DISPATCH(float, information,
    (const float* row, const float* weights, int bins, float* density),
    (row, weights, bins, density))
CHOWLIU_DISPATCH(float, partial_information,
    (const triangle_rows& rows, const float* weights, int bins, float* coherence),
    (rows, weights, bins, coherence))
CHOWLIU_DISPATCH(float, model_likelihood,
    (const float* row, const float* model, const float* weights, int bins),
    (row, model, weights, bins))
CHOWLIU_DISPATCH(power_summary, summarize_power,
    (const float* values, int count), (values, count))
// clang-format on

} // namespace gr::chowliu::kernels
#endif
