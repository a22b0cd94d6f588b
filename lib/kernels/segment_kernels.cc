// SPDX-License-Identifier: GPL-3.0-or-later
#include "kernels/segment_kernels.h"

#include "support/order_statistics.h"

#include <algorithm>
#include <cmath>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/segment_kernels.cc"
#include "kernels/targets.h"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gr::chowliu::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using tag = hn::CappedTag<float, group_bins>;
using vec = hn::Vec<tag>;
constexpr std::ptrdiff_t lanes = hn::MaxLanes(tag());
constexpr tag d;

// Cells are written far apart, in more streams than the processor follows by itself.
constexpr std::ptrdiff_t prefetch_floats = 2 * cell_floats;

//! Two vectors that hold even, odd, even, odd and so on.
HWY_INLINE void alternate(float even, float odd, vec& first, vec& second)
{
    HWY_ALIGN float pattern[2 * lanes];
    hn::StoreInterleaved2(hn::Set(d, even), hn::Set(d, odd), d, pattern);
    first = hn::Load(d, pattern);
    second = hn::Load(d, pattern + lanes);
}

chunk_summary summarize_on_target(const float* values, int count)
{
    const vec scale = hn::Set(d, summary_scale);
    vec sums[2] = { hn::Zero(d), hn::Zero(d) };
    vec peak = hn::Zero(d);
    std::ptrdiff_t n = 0;
    for (; n + 2 * lanes <= count; n += 2 * lanes) {
        const vec first = hn::LoadU(d, values + n);
        const vec second = hn::LoadU(d, values + n + lanes);
        sums[0] = hn::MulAdd(first, scale, sums[0]);
        sums[1] = hn::MulAdd(second, scale, sums[1]);
        peak = hn::Max(peak, hn::Max(hn::Abs(first), hn::Abs(second)));
    }
    HWY_ALIGN float partial[2 * lanes];
    hn::Store(sums[0], d, partial);
    hn::Store(sums[1], d, partial + lanes);
    vec even;
    vec odd;
    hn::LoadInterleaved2(d, partial, even, odd);
    chunk_summary summary{ hn::GetLane(hn::SumOfLanes(d, even)),
                           hn::GetLane(hn::SumOfLanes(d, odd)),
                           hn::GetLane(hn::MaxOfLanes(d, peak)) };
    for (; n < count; ++n) {
        (n % 2 == 0 ? summary.even_sum : summary.odd_sum) += values[n] * summary_scale;
        summary.peak = std::max(summary.peak, std::abs(values[n]));
    }
    return summary;
}

float median_of_few_on_target(const float* values, int count)
{
    constexpr int most = 64;
    if (count > most) {
        return median(std::vector<float>(values, values + count));
    }
    HWY_ALIGN float padded[most];
    std::fill(std::copy_n(values, count, padded), padded + most, values[0]);
    // The median is the greatest value that fewer than half are below.
    const vec one = hn::Set(d, 1);
    vec best = hn::Set(d, std::numeric_limits<float>::lowest());
    for (std::ptrdiff_t first = 0; first < count; first += lanes) {
        const vec candidates = hn::Load(d, padded + first);
        vec below = hn::Zero(d);
        for (int n = 0; n < count; ++n) {
            below += hn::IfThenElseZero(hn::Set(d, values[n]) < candidates, one);
        }
        best = hn::IfThenElse(below + below < hn::Set(d, static_cast<float>(count)),
                              hn::Max(best, candidates),
                              best);
    }
    return hn::GetLane(hn::MaxOfLanes(d, best));
}

//! An affine_map in registers.
struct mapper {
    affine_map map;
    vec scale;
    vec high;
    vec low;
    vec offsets[2];

    HWY_INLINE explicit mapper(const affine_map& plain)
        : map(plain),
          scale(hn::Set(d, map.scale)),
          high(hn::Set(d, map.limit)),
          low(hn::Neg(high))
    {
        alternate(map.even_offset, map.odd_offset, offsets[0], offsets[1]);
    }
    //! The first or the second of two vectors that start at an even place.
    HWY_INLINE vec load(const float* values, std::ptrdiff_t half) const
    {
        return hn::Clamp(
            hn::MulSub(hn::LoadU(d, values + half * lanes), scale, offsets[half]),
            low,
            high);
    }
    HWY_INLINE float at(const float* values, std::ptrdiff_t n) const
    {
        const float offset = n % 2 == 0 ? map.even_offset : map.odd_offset;
        return std::clamp(values[n] * map.scale - offset, -map.limit, map.limit);
    }
};

void map_values_on_target(const float* values,
                          int count,
                          const affine_map& map,
                          float* out)
{
    const mapper mapped(map);
    std::ptrdiff_t n = 0;
    for (; n + 2 * lanes <= count; n += 2 * lanes) {
        for (std::ptrdiff_t half = 0; half < 2; ++half) {
            hn::StoreU(mapped.load(values + n, half), d, out + n + half * lanes);
        }
    }
    for (; n < count; ++n) {
        out[n] = mapped.at(values, n);
    }
}

void apply_window_on_target(const float* values,
                            const affine_map& map,
                            const float* window,
                            int count,
                            float* out)
{
    const mapper mapped(map);
    std::ptrdiff_t n = 0;
    for (; n + 2 * lanes <= count; n += 2 * lanes) {
        for (std::ptrdiff_t half = 0; half < 2; ++half) {
            const std::ptrdiff_t place = n + half * lanes;
            hn::Store(mapped.load(values + n, half) * hn::Load(d, window + place),
                      d,
                      out + place);
        }
    }
    for (; n < count; ++n) {
        out[n] = mapped.at(values, n) * window[n];
    }
}

void apply_window_to_two_on_target(const float* first,
                                   const float* second,
                                   const affine_map& map,
                                   const float* window,
                                   int count,
                                   float* out)
{
    const mapper mapped(map);
    std::ptrdiff_t n = 0;
    for (; n + lanes <= count; n += lanes) {
        const vec weight = hn::Load(d, window + n);
        hn::StoreInterleaved2(mapped.load(first + n, 0) * weight,
                              mapped.load(second + n, 0) * weight,
                              d,
                              out + 2 * n);
    }
    for (; n < count; ++n) {
        out[2 * n] = mapped.at(first, n) * window[n];
        out[2 * n + 1] = mapped.at(second, n) * window[n];
    }
}

HWY_INLINE void store_cell(vec real, vec imag, float* cell)
{
    __builtin_prefetch(cell + prefetch_floats, 1);
    __builtin_prefetch(cell + prefetch_floats + group_bins, 1);
    hn::Store(real, d, cell);
    hn::Store(imag, d, cell + group_bins);
}

void store_spectrum_on_target(const float* spectrum, const cell_block<float>& target)
{
    const cell_block<float> block = target; // a copy, which stores cannot alias
    for (std::ptrdiff_t group = 0; group < block.groups; ++group) {
        for (std::ptrdiff_t lane = 0; lane < group_bins; lane += lanes) {
            vec real;
            vec imag;
            hn::LoadInterleaved2(
                d, spectrum + 2 * (group * group_bins + lane), real, imag);
            store_cell(real, imag, block.cells + group * block.group_stride + lane);
        }
    }
}

// With Z the spectrum of a + jb: 2A[k] = Z[k] + conj(Z[-k]), 2jB[k] = Z[k] - conj(Z[-k]).
void store_two_spectra_on_target(const float* spectrum,
                                 int length,
                                 const cell_block<float>& target)
{
    const cell_block<float> block = target;
    const vec half = hn::Set(d, 0.5F);
    for (std::ptrdiff_t group = 0; group < block.groups; ++group) {
        for (std::ptrdiff_t lane = 0; lane < group_bins; lane += lanes) {
            const std::ptrdiff_t bin = group * group_bins + lane;
            vec real;
            vec imag;
            vec mirror_real;
            vec mirror_imag;
            hn::LoadInterleaved2(d, spectrum + 2 * bin, real, imag);
            hn::LoadInterleaved2(
                d, spectrum + 2 * (length - bin - lanes + 1), mirror_real, mirror_imag);
            mirror_real = hn::Reverse(d, mirror_real);
            mirror_imag = hn::Reverse(d, mirror_imag);
            float* cell = block.cells + group * block.group_stride + lane;
            store_cell(half * (real + mirror_real), half * (imag - mirror_imag), cell);
            if (block.segments > 1) {
                store_cell(half * (imag + mirror_imag),
                           half * (mirror_real - real),
                           cell + cell_floats);
            }
        }
    }
}

void weighted_energy_on_target(const cell_block<const float>& block,
                               const float* weights,
                               float* energy)
{
    for (std::ptrdiff_t segment = 0; segment < block.segments; ++segment) {
        vec sum = hn::Zero(d);
        for (std::ptrdiff_t group = 0; group < block.groups; ++group) {
            const float* cell =
                block.cells + group * block.group_stride + segment * cell_floats;
            for (std::ptrdiff_t lane = 0; lane < group_bins; lane += lanes) {
                const vec real = hn::Load(d, cell + lane);
                const vec imag = hn::Load(d, cell + lane + group_bins);
                sum = hn::MulAdd(hn::MulAdd(real, real, imag * imag),
                                 hn::LoadU(d, weights + group * group_bins + lane),
                                 sum);
            }
        }
        energy[segment] = hn::GetLane(hn::SumOfLanes(d, sum));
    }
}

void pair_sums_on_target(const cell_block<const float>& a,
                         const float* b_cells,
                         float* rows)
{
    const std::ptrdiff_t bins = std::ptrdiff_t{ a.groups } * group_bins;
    for (std::ptrdiff_t bin = 0; bin < bins; bin += lanes) {
        std::ptrdiff_t cell = bin / group_bins * a.group_stride + bin % group_bins;
        vec real = hn::Zero(d);
        vec imag = real;
        vec power_a = real;
        vec power_b = real;
        for (int segment = 0; segment < a.segments; ++segment, cell += cell_floats) {
            const vec r_a = hn::Load(d, a.cells + cell);
            const vec q_a = hn::Load(d, a.cells + cell + group_bins);
            const vec r_b = hn::Load(d, b_cells + cell);
            const vec q_b = hn::Load(d, b_cells + cell + group_bins);
            real += hn::MulAdd(r_a, r_b, q_a * q_b);
            imag += hn::MulSub(r_a, q_b, q_a * r_b);
            power_a += hn::MulAdd(r_a, r_a, q_a * q_a);
            power_b += hn::MulAdd(r_b, r_b, q_b * q_b);
        }
        hn::StoreU(real, d, rows + bin);
        hn::StoreU(imag, d, rows + bins + bin);
        hn::StoreU(power_a, d, rows + 2 * bins + bin);
        hn::StoreU(power_b, d, rows + 3 * bins + bin);
    }
}

HWY_INLINE void multiply(vec& real, vec& imag, vec by_real, vec by_imag)
{
    const vec product_real = hn::MulSub(real, by_real, imag * by_imag);
    imag = hn::MulAdd(real, by_imag, imag * by_real);
    real = product_real;
}

void turn_on_target(const cell_block<float>& target,
                    const float* start,
                    const float* step)
{
    const cell_block<float> block = target;
    for (std::ptrdiff_t bin = 0; bin < std::ptrdiff_t{ block.groups } * group_bins;
         bin += lanes) {
        vec turn_real;
        vec turn_imag;
        vec step_real;
        vec step_imag;
        hn::LoadInterleaved2(d, start + 2 * bin, turn_real, turn_imag);
        hn::LoadInterleaved2(d, step + 2 * bin, step_real, step_imag);
        float* cell =
            block.cells + bin / group_bins * block.group_stride + bin % group_bins;
        for (int segment = 0; segment < block.segments; ++segment, cell += cell_floats) {
            vec real = hn::Load(d, cell);
            vec imag = hn::Load(d, cell + group_bins);
            multiply(real, imag, turn_real, turn_imag);
            multiply(turn_real, turn_imag, step_real, step_imag);
            hn::Store(real, d, cell);
            hn::Store(imag, d, cell + group_bins);
        }
    }
}

} // namespace gr::chowliu::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::chowliu::kernels {

// clang-format off
CHOWLIU_DISPATCH(chunk_summary, summarize, (const float* values, int count), (values, count))
CHOWLIU_DISPATCH(float, median_of_few, (const float* values, int count), (values, count))
CHOWLIU_DISPATCH(void, map_values,
    (const float* values, int count, const affine_map& map, float* out),
    (values, count, map, out))
CHOWLIU_DISPATCH(void, apply_window,
    (const float* values, const affine_map& map, const float* window, int count, float* out),
    (values, map, window, count, out))
CHOWLIU_DISPATCH(void, apply_window_to_two,
    (const float* first, const float* second, const affine_map& map, const float* window,
     int count, float* out),
    (first, second, map, window, count, out))
CHOWLIU_DISPATCH(void, store_spectrum,
    (const float* spectrum, const cell_block<float>& block), (spectrum, block))
CHOWLIU_DISPATCH(void, store_two_spectra,
    (const float* spectrum, int length, const cell_block<float>& block),
    (spectrum, length, block))
CHOWLIU_DISPATCH(void, weighted_energy,
    (const cell_block<const float>& block, const float* weights, float* energy),
    (block, weights, energy))
CHOWLIU_DISPATCH(void, pair_sums,
    (const cell_block<const float>& a, const float* b_cells, float* rows), (a, b_cells, rows))
CHOWLIU_DISPATCH(void, turn,
    (const cell_block<float>& block, const float* start, const float* step),
    (block, start, step))
// clang-format on

} // namespace gr::chowliu::kernels
#endif
