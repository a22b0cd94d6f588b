// SPDX-License-Identifier: GPL-3.0-or-later
#include "kernels/link_kernel.h"

#include "spectra/frequency_grid.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/link_kernel.cc"
#include "kernels/targets.h"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gr::chowliu::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

link_comparison
compare_link_on_target(const link_rows& past, const float* runs, int bins, float* totals)
{
    constexpr hn::CappedTag<float, group_bins> d;
    using vec = hn::Vec<decltype(d)>;
    constexpr std::ptrdiff_t lanes = hn::MaxLanes(d);
    const vec one = hn::Set(d, 1);

    vec by_run[phase_runs][4];
    vec power[2] = { hn::Zero(d), hn::Zero(d) };
    vec coherence = hn::Zero(d);
    vec noise = hn::Zero(d);
    vec noise_moment = hn::Zero(d);
    for (auto& sums : by_run) {
        sums[0] = sums[1] = sums[2] = sums[3] = hn::Zero(d);
    }
    for (std::ptrdiff_t bin = 0; bin < bins; bin += lanes) {
        vec total[4];
        for (std::ptrdiff_t row = 0; row < 4; ++row) {
            total[row] = hn::Zero(d);
            for (std::ptrdiff_t run = 0; run < phase_runs; ++run) {
                total[row] += hn::LoadU(d, runs + (4 * run + row) * bins + bin);
            }
            hn::StoreU(total[row], d, totals + row * bins + bin);
        }
        power[0] += total[2] * hn::LoadU(d, past.power_weights + bin);
        power[1] += total[3] * hn::LoadU(d, past.power_weights + bins + bin);

        const vec scale =
            one / hn::Max(hn::Sqrt(total[2]) * hn::Sqrt(total[3]), hn::Set(d, 1e-30F));
        const vec past_real = hn::LoadU(d, past.coherency + bin);
        const vec past_imag = hn::LoadU(d, past.coherency + bins + bin);
        const vec frequency = hn::LoadU(d, past.from_centre + bin);
        for (std::ptrdiff_t run = 0; run < phase_runs; ++run) {
            const vec real = scale * hn::LoadU(d, runs + 4 * run * bins + bin);
            const vec imag = scale * hn::LoadU(d, runs + (4 * run + 1) * bins + bin);
            const vec along = past_real * real + past_imag * imag;
            const vec across = past_real * imag - past_imag * real;
            by_run[run][0] += along;
            by_run[run][1] += across;
            by_run[run][2] += along * frequency;
            by_run[run][3] += across * frequency;
        }
        const vec before = past_real * past_real + past_imag * past_imag;
        const vec now = (total[0] * scale) * (total[0] * scale) +
                        (total[1] * scale) * (total[1] * scale);
        const vec unexplained = before * hn::Max(one - now, hn::Set(d, least_noise));
        coherence += before * now;
        noise += unexplained;
        noise_moment += unexplained * frequency * frequency;
    }

    link_comparison result;
    for (int run = 0; run < phase_runs; ++run) {
        float sums[4];
        for (int part = 0; part < 4; ++part) {
            sums[part] = hn::GetLane(hn::SumOfLanes(d, by_run[run][part]));
        }
        result.overlap[run] = { sums[0], sums[1] };
        result.moment[run] = { sums[2], sums[3] };
    }
    for (int end = 0; end < 2; ++end) {
        result.power[end] = hn::GetLane(hn::SumOfLanes(d, power[end]));
    }
    result.coherence = hn::GetLane(hn::SumOfLanes(d, coherence));
    result.noise = hn::GetLane(hn::SumOfLanes(d, noise));
    result.noise_moment = hn::GetLane(hn::SumOfLanes(d, noise_moment));
    return result;
}

} // namespace gr::chowliu::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::chowliu::kernels {

// clang-format off
CHOWLIU_DISPATCH(link_comparison, compare_link,
    (const link_rows& past, const float* runs, int bins, float* totals),
    (past, runs, bins, totals))
// clang-format on

} // namespace gr::chowliu::kernels
#endif
