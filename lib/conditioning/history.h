// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "support/aligned_buffer.h"
#include "support/interval.h"

#include <algorithm>
#include <limits>
#include <vector>

namespace gr::chowliu {

/*!
 * A ring of each input's recent samples, as floats. It grows to hold whatever has not
 * been released.
 *
 * Samples that an input is known to have lost are filled with NaN, so that an index is
 * the same moment before and after a gap. Inputs therefore end at different indices.
 */
class history
{
public:
    static constexpr index_t never = std::numeric_limits<index_t>::max();

    history() = default;
    history(int channels, bool is_complex);

    int channels() const { return static_cast<int>(d_ends.size()); }
    bool is_complex() const { return d_width == 2; }
    //! Floats in a sample.
    int width() const { return d_width; }

    //! Samples of each input that the stream has delivered.
    index_t position() const { return d_position; }
    //! Where a recent index lies in the stream.
    index_t to_position(index_t index) const
    {
        return std::clamp<index_t>(index - (end() - d_position), 0, d_position);
    }

    index_t oldest() const { return d_oldest; }
    index_t end(int channel) const { return d_ends[channel]; }
    //! Up to where every input has samples.
    index_t end() const;
    //! The first sample that differs from those before it, or never.
    index_t onset(int channel) const { return d_onsets[channel]; }
    //! Where samples were lost; empty intervals mark a loss that all inputs shared.
    const std::vector<interval>& gaps() const { return d_gaps; }

    //! Makes room, and says how many of \p samples can be written in one piece.
    index_t prepare(index_t samples);
    float* write_position(int channel) { return at(channel, d_ends[channel]); }
    void commit(index_t samples);

    //! Until keep_borrowed(), commit() takes the next samples where they lie in \p rows.
    void borrow(std::vector<const float*> rows);
    //! Copies what has not been released of them, which in a long push is very little.
    void keep_borrowed();

    //! Records that each input lost samples, beyond those that all of them lost.
    void add_gap(const std::vector<index_t>& lost);
    void release(index_t before);

    //! The samples in one piece: where they lie, or else copied to \p spare.
    const float* read(int channel, const interval& span, float* spare) const;

    //! Where a sample lies or will lie, as a hint for the cache and not to be read.
    const float* place_of(int channel, index_t index) const;

    template <class Archive>
    void serialize(Archive& archive)
    {
        archive(d_width, d_position, d_oldest, d_ends, d_onsets, d_first_values, d_gaps);
        reserve(0);
        for (int channel = 0; channel < channels(); ++channel) {
            for_each_piece(
                { d_oldest, d_ends[channel] }, [&](index_t first, index_t count) {
                    archive_floats(archive, at(channel, first), count * d_width);
                });
        }
    }

private:
    float* at(int channel, index_t index) { return &d_ring[offset(channel, index)]; }
    index_t offset(int channel, index_t index) const
    {
        return (channel * d_capacity + index % d_capacity) * d_width;
    }
    void reserve(index_t more);
    void copy_from(const history& source, int channel, const interval& span);
    void find_onset(int channel, index_t samples);

    template <class Visit>
    void for_each_piece(const interval& span, Visit visit) const
    {
        for (index_t first = span.first; first < span.end;) {
            const index_t count =
                std::min(span.end - first, d_capacity - first % d_capacity);
            visit(first, count);
            first += count;
        }
    }

    int d_width = 1;
    index_t d_capacity = 0;
    index_t d_position = 0;
    index_t d_oldest = 0;
    std::vector<index_t> d_ends;
    std::vector<index_t> d_onsets;
    std::vector<float> d_first_values;
    std::vector<interval> d_gaps;
    aligned_buffer<float> d_ring;
    std::vector<const float*> d_borrowed;
    std::vector<index_t> d_borrowed_from; //!< the index of each row's first sample
};

} // namespace gr::chowliu
