// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "conditioning/alignment.h"
#include "kernels/link_kernel.h"
#include "spectra/evidence.h"
#include "spectra/lines.h"

namespace gr::chowliu {

using kernels::phase_runs;

//! How a link looks in a block, against its past.
struct link_reading {
    //! The share of its past coherency that the link still has, whatever its phase.
    double agreement = 0;
    double agreement_error = 0;
    double coherence_ratio = 0; //!< the same for its coherence, whatever its filter
    std::array<double, 2> power_ratio{}; //!< at each end, in the bins that were coherent

    std::array<std::complex<double>, phase_runs> runs; //!< agreements that add up
    double phase_noise = 0;                            //!< in their sum
    double delay = 0;                                  //!< by which b has come to trail
    double delay_error = 0;

    pair_sums sums;
    double segments = 0;
    double weight = 0;
};

//! How a link lies in other evidence, at its best delay and phase.
struct link_fit {
    track offset; //!< what of it stands clear of the noise
    double agreement = 0;
    double similarity = 0; //!< 1 if the filter is the same
};

//! What a link has looked like so far, against which new segments are held.
class link_reference
{
public:
    link_reference() = default;
    link_reference(const evidence& seen,
                   const line_map& lines,
                   const settings& options,
                   int a,
                   int b);

    node_pair pair() const { return { d_a, d_b }; }
    //! The mean coherence, with each bin counted by its coherence.
    double typical_coherence() const { return d_typical; }
    //! The frequency about which a delay turns no phase.
    double centre() const { return d_centre; }
    double segments() const { return d_segments; }

    link_reading read(const segment_spectra& block) const;
    link_fit fit(const pair_sums& sums, double segments) const;
    void add(const pair_sums& sums, double segments, double weight);
    void rescale(int channel, double factor);

    template <class Archive>
    void serialize(Archive& archive)
    {
        archive(d_a, d_b, d_grid, d_mask, d_sums, d_segments, d_weight);
        derive();
    }

private:
    void derive();

    int d_a = 0;
    int d_b = 0;
    frequency_grid d_grid;
    Eigen::ArrayXf d_mask; //!< 1 in the bands, away from tones
    pair_sums d_sums;
    double d_segments = 0;
    double d_weight = 0;

    coherency_row d_coherency;
    Eigen::ArrayXf d_coherence;
    Eigen::ArrayXf d_from_centre;
    Eigen::ArrayX2f d_power_weights;
    double d_total = 0;   //!< the summed coherence
    double d_signal = 0;  //!< that, less what noise gives
    double d_scatter = 0; //!< how far it strays by chance
    double d_spread = 0;  //!< its variance over frequency
    double d_typical = 0;
    double d_centre = 0;
};

} // namespace gr::chowliu
