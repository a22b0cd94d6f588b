// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "spectra/segment_spectra.h"

#include <vector>

namespace gr::chowliu {

/*!
 * Step 2: the sums S_ab[k] over all segments so far.
 *
 * Segments are dealt to a few float32 batches, whose differences show the sampling noise.
 * A batch is emptied into a float64 total before it loses precision. Under a finite
 * horizon the batches form a ring instead, and the oldest is forgotten.
 */
class cross_spectra
{
public:
    //! Enough for a variance with 7 degrees of freedom; each costs a table of all pairs.
    static constexpr int most_batches = 8;

    struct batch {
        pair_table<float> sums;
        chowliu::moments moments;
        index_t first_time = 0;
        index_t dealt = 0; //!< segments, those left out included

        template <class Archive>
        void serialize(Archive& archive)
        {
            archive(sums, moments, first_time, dealt);
        }
    };

    cross_spectra() = default;
    //! \p horizon is in samples; 0 or less keeps everything.
    cross_spectra(int channels, const segmentation& cut, index_t horizon);

    //! Spreads the block over \p parts batches, unless a horizon says where it goes.
    void add(const segment_spectra& block,
             int parts,
             thread_pool& pool,
             coherence_tally* tally = nullptr);
    //! Adds other sums, with each input's spectrum multiplied by its column of \p
    //! factors.
    void add(const cross_spectra& other, const Eigen::ArrayXXcd& factors);
    //! Multiplies one input's amplitude by a power of two.
    void rescale(int channel, double factor);

    const std::vector<batch>& batches() const { return d_batches; }
    const pair_table<double>& settled() const { return d_settled; }
    chowliu::moments moments() const;
    //! Where a horizon has cut the past off, if it has.
    std::optional<index_t> forgotten_before() const;

    template <class Archive>
    void serialize(Archive& archive)
    {
        archive(d_channels,
                d_cut,
                d_ring_segments,
                d_batches,
                d_current,
                d_has_forgotten,
                d_settled,
                d_settled_moments);
    }

private:
    batch& next_batch(thread_pool& pool);
    void settle(batch& full, thread_pool& pool);
    void make_settled();

    int d_channels = 0;
    segmentation d_cut;
    index_t d_ring_segments = 0; //!< in each batch of a finite horizon
    std::vector<batch> d_batches;
    int d_current = -1;
    bool d_has_forgotten = false;
    pair_table<double> d_settled;
    chowliu::moments d_settled_moments;
};

} // namespace gr::chowliu
