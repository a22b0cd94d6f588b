// SPDX-License-Identifier: GPL-3.0-or-later
#include "kernels/cross_multiply.h"

#include "spectra/pair_table.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cross_multiply.cc"
#include "kernels/targets.h"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gr::chowliu::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using tag = hn::CappedTag<float, group_bins>;
using vec = hn::Vec<tag>;
constexpr int lanes = hn::MaxLanes(tag());

// A pair takes three registers, so 2 x 4 pairs fill 32 registers and 2 x 2 fill 16.
constexpr int tile_rows = 2;
constexpr int tile_columns = (HWY_TARGET <= HWY_AVX3 || HWY_ARCH_ARM_A64) ? 4 : 2;
// Rows are taken in blocks that stay in the L2 cache while all columns pass by.
constexpr std::ptrdiff_t row_block_floats = std::ptrdiff_t{ 96 } << 10;

HWY_INLINE vec load_once(const float* place)
{
    vec values = hn::Load(tag(), place);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
    // GCC would load it again for every product, and loads would then set the pace.
    asm("" : "+v"(values.raw));
#endif
    return values;
}

HWY_INLINE void
store_pair(const cross_multiply_job& job, int a, int b, int lane, vec real, vec imag)
{
    const tag d;
    const std::size_t pair = pair_table<float>::index(job.channels, a, b);
    if (job.tally != nullptr) {
        const float* weights = job.tally_weights + lane;
        // Weighting before squaring keeps the products within range.
        const vec v_a = hn::LoadU(d, weights + a * job.weight_stride);
        const vec v_b = hn::LoadU(d, weights + b * job.weight_stride);
        const vec share = hn::MulAdd(real * v_a, real * v_b, (imag * v_a) * (imag * v_b));
        job.tally[pair] += hn::GetLane(hn::SumOfLanes(d, share));
    }
    float* sums = job.sums + pair * job.pair_stride + lane;
    if (!job.overwrite) {
        real += hn::Load(d, sums);
        imag += hn::Load(d, sums + job.imag_offset);
    }
    hn::Store(real, d, sums);
    hn::Store(imag, d, sums + job.imag_offset);
}

// With X = r + jq, three products give conj(X_a) X_b: the real part is
// (r_a + q_a)(r_b + q_b) - r_a q_b - q_a r_b, and the imaginary part r_a q_b - q_a r_b.
template <int Columns>
HWY_NOINLINE void
multiply_tile(const cross_multiply_job& job, int row, int column, int lane)
{
    const tag d;
    const int last = job.channels - 1;
    const float* row_cells[tile_rows];
    const float* column_cells[Columns];
    vec rq[tile_rows][Columns];
    vec qr[tile_rows][Columns];
    vec both[tile_rows][Columns];
#pragma GCC unroll 8
    for (int n = 0; n < tile_rows * Columns; ++n) {
        const int i = n / Columns;
        const int j = n % Columns;
        // A tile that overhangs repeats the last channel, and stores nothing for it.
        const int a = std::min(row + i, last);
        const int b = std::min(column + j, last);
        row_cells[i] = job.cells + a * job.channel_stride + lane;
        column_cells[j] = job.cells + b * job.channel_stride + lane;
        rq[i][j] = qr[i][j] = both[i][j] = hn::Zero(d);
        const float* sums =
            job.sums + pair_table<float>::index(job.channels, a, b) * job.pair_stride;
        __builtin_prefetch(sums, 1);
        __builtin_prefetch(sums + job.imag_offset, 1);
    }

    const std::ptrdiff_t end = job.segments * cell_floats;
    for (std::ptrdiff_t cell = 0; cell < end; cell += cell_floats) {
        vec r_a[tile_rows];
        vec q_a[tile_rows];
        vec sum_a[tile_rows];
#pragma GCC unroll 2
        for (int i = 0; i < tile_rows; ++i) {
            r_a[i] = load_once(row_cells[i] + cell);
            q_a[i] = load_once(row_cells[i] + cell + group_bins);
            sum_a[i] = r_a[i] + q_a[i];
        }
#pragma GCC unroll 4
        for (int j = 0; j < Columns; ++j) {
            const vec r_b = load_once(column_cells[j] + cell);
            const vec q_b = load_once(column_cells[j] + cell + group_bins);
#pragma GCC unroll 2
            for (int i = 0; i < tile_rows; ++i) {
                rq[i][j] = hn::MulAdd(r_a[i], q_b, rq[i][j]);
                qr[i][j] = hn::MulAdd(q_a[i], r_b, qr[i][j]);
            }
            const vec sum_b = r_b + q_b;
#pragma GCC unroll 2
            for (int i = 0; i < tile_rows; ++i) {
                both[i][j] = hn::MulAdd(sum_a[i], sum_b, both[i][j]);
            }
        }
    }

#pragma GCC unroll 8
    for (int n = 0; n < tile_rows * Columns; ++n) {
        const int i = n / Columns;
        const int j = n % Columns;
        if (row + i <= column + j && column + j <= last) {
            store_pair(job,
                       row + i,
                       column + j,
                       lane,
                       both[i][j] - rq[i][j] - qr[i][j],
                       rq[i][j] - qr[i][j]);
        }
    }
}

void multiply_triangle(const cross_multiply_job& job)
{
    const auto tiles_that_fit =
        static_cast<int>(row_block_floats / (job.segments * cell_floats * tile_columns));
    const int block_rows = std::max(1, tiles_that_fit) * tile_columns;
    for (int first_row = 0; first_row < job.channels; first_row += block_rows) {
        for (int column = first_row; column < job.channels; column += tile_columns) {
            const int end_column = std::min(column + tile_columns, job.channels);
            const int end_row = std::min(first_row + block_rows, end_column);
            for (int row = first_row; row < end_row; row += tile_rows) {
                const int first_column = std::max(row, column);
                for (int lane = 0; lane < group_bins; lane += lanes) {
                    if (end_column - first_column <= 2) {
                        multiply_tile<2>(job, row, first_column, lane);
                    } else {
                        multiply_tile<tile_columns>(job, row, first_column, lane);
                    }
                }
            }
        }
    }
}

} // namespace gr::chowliu::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::chowliu::kernels {

HWY_EXPORT(multiply_triangle);

void cross_multiply(const cross_multiply_job& job)
{
    HWY_DYNAMIC_DISPATCH(multiply_triangle)(job);
}

} // namespace gr::chowliu::kernels
#endif
