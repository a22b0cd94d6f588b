// SPDX-License-Identifier: GPL-3.0-or-later
#include "spectra/cross_spectra.h"

namespace gr::chowliu {
namespace {

// Up to here a float32 sum keeps the six digits that a 60 dB link needs.
constexpr index_t blocks_in_float = 64;

template <class T>
auto row_of(T* row, const frequency_grid& grid)
{
    using values = Eigen::Array<std::remove_const_t<T>, Eigen::Dynamic, 2>;
    return values::Map(row, grid.padded_bins(), 2);
}

template <class Source, class Target>
void add_turned(const pair_table<Source>& source,
                const Eigen::ArrayXXcd& factors,
                const frequency_grid& grid,
                pair_table<Target>& target)
{
    for (int a = 0; a < factors.cols(); ++a) {
        for (int b = a; b < factors.cols(); ++b) {
            const Eigen::ArrayXcd turn = factors.col(a).conjugate() * factors.col(b);
            const Eigen::ArrayX2d from =
                row_of(source.row(a, b), grid).template cast<double>();
            auto to = row_of(target.row(a, b), grid);
            to.col(0) += (from.col(0) * turn.real() - from.col(1) * turn.imag())
                             .template cast<Target>();
            to.col(1) += (from.col(0) * turn.imag() + from.col(1) * turn.real())
                             .template cast<Target>();
        }
    }
}

} // namespace

cross_spectra::cross_spectra(int channels, const segmentation& cut, index_t horizon)
    : d_channels(channels),
      d_cut(cut),
      d_ring_segments(
          horizon > 0 ? std::max<index_t>(1, horizon / cut.hop() / most_batches) : 0)
{
}

cross_spectra::batch& cross_spectra::next_batch(thread_pool& pool)
{
    const bool is_ring = d_ring_segments > 0;
    if (is_ring && d_current >= 0 && d_batches[d_current].dealt < d_ring_segments) {
        return d_batches[d_current];
    }
    d_current = (d_current + 1) % (is_ring || d_cut.windowed ? most_batches : 1);
    if (d_current == static_cast<int>(d_batches.size())) {
        return d_batches.emplace_back(batch{ { d_channels, d_cut.grid }, {}, 0, 0 });
    }
    batch& next = d_batches[d_current];
    if (is_ring || next.dealt >= blocks_in_float * d_cut.block_segments) {
        if (!is_ring) {
            settle(next, pool);
        }
        d_has_forgotten = is_ring;
        next.moments = {};
        next.dealt = 0;
    }
    return next;
}

void cross_spectra::add(const segment_spectra& block,
                        int parts,
                        thread_pool& pool,
                        coherence_tally* tally)
{
    parts = d_cut.windowed ? std::min(parts, block.size()) : 1;
    interval segments;
    for (int part = 0; segments.end < block.size(); ++part) {
        batch& target = next_batch(pool);
        segments = d_ring_segments == 0
                       ? block.part(part, parts)
                       : interval{ segments.end,
                                   std::min<index_t>(block.size(),
                                                     segments.end + d_ring_segments -
                                                         target.dealt) };
        block.cross_multiply(segments, target.sums, target.dealt == 0, pool, tally);
        target.moments += block.moments(segments);
        if (target.dealt == 0) {
            target.first_time = block.first_time() + segments.first * d_cut.hop();
        }
        target.dealt += segments.size();
    }
}

void cross_spectra::make_settled()
{
    if (d_settled.empty()) {
        d_settled = { d_channels, d_cut.grid };
        d_settled.set_zero();
    }
}

void cross_spectra::settle(batch& full, thread_pool& pool)
{
    make_settled();
    pool.for_each(d_channels, [&](int a, int /*thread*/) {
        for (int b = a; b < d_channels; ++b) {
            row_of(d_settled.row(a, b), d_cut.grid) +=
                row_of(full.sums.row(a, b), d_cut.grid).cast<double>();
        }
    });
    d_settled_moments += full.moments;
}

void cross_spectra::add(const cross_spectra& other, const Eigen::ArrayXXcd& factors)
{
    make_settled();
    for (const batch& part : other.d_batches) {
        add_turned(part.sums, factors, d_cut.grid, d_settled);
    }
    if (!other.d_settled.empty()) {
        add_turned(other.d_settled, factors, d_cut.grid, d_settled);
    }
    // Each side measures energy in units of its own.
    const chowliu::moments mine = moments();
    chowliu::moments theirs = other.moments();
    const Eigen::ArrayXd ratio =
        mine.energy.array() / theirs.energy.array() * (theirs.segments / mine.segments);
    const Eigen::VectorXd units = (ratio > 0 && ratio.isFinite()).select(ratio, 1);
    theirs.energy.array() *= units.array();
    theirs.products = units.asDiagonal() * theirs.products * units.asDiagonal();
    d_settled_moments += theirs;
}

void cross_spectra::rescale(int channel, double factor)
{
    for (int other = 0; other < d_channels; ++other) {
        const auto [a, b] = std::minmax(channel, other);
        const double scale = a == b ? factor * factor : factor;
        for (batch& part : d_batches) {
            row_of(part.sums.row(a, b), d_cut.grid) *= static_cast<float>(scale);
        }
        if (!d_settled.empty()) {
            row_of(d_settled.row(a, b), d_cut.grid) *= scale;
        }
    }
}

moments cross_spectra::moments() const
{
    chowliu::moments total = d_settled_moments;
    for (const batch& part : d_batches) {
        total += part.moments;
    }
    return total;
}

std::optional<index_t> cross_spectra::forgotten_before() const
{
    if (!d_has_forgotten) {
        return std::nullopt;
    }
    return d_batches[(d_current + 1) % most_batches].first_time;
}

} // namespace gr::chowliu
