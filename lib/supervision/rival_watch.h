// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "inference/spanning_forest.h"
#include "spectra/lines.h"
#include "supervision/workspace.h"

namespace gr::chowliu {

/*!
 * Watches for a new link, which need break no old one.
 *
 * In a tree no pair is more coherent than the weakest link on its path, however the
 * powers vary. A pair that becomes so, or that joins two trees, is new.
 */
class rival_watch
{
public:
    rival_watch() = default;
    //! \p coherence is each pair's mean over the bins, less what noise gives.
    explicit rival_watch(Eigen::ArrayXXf coherence);

    //! What the cross-multiply of this block must tally.
    coherence_tally&
    prepare(const segment_spectra& block, const line_map& lines, const workspace& work);
    void inspect(const segment_spectra& block, const forest& links);
    void forgive() { d_strikes.setZero(); }
    //! For how many blocks in a row some pair has risen.
    int strikes() const { return d_strikes.size() > 0 ? d_strikes.maxCoeff() : 0; }

    template <class Archive>
    void serialize(Archive& archive)
    {
        archive(d_past, d_strikes);
    }

private:
    Eigen::ArrayXXf d_past;
    Eigen::ArrayXXi d_strikes;
    coherence_tally d_tally;
    double d_bins = 1;
};

} // namespace gr::chowliu
