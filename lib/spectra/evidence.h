// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "spectra/coherency.h"
#include "spectra/cross_spectra.h"

#include <gnuradio/chowliu/settings.h>

namespace gr::chowliu {

//! A read-only view of all that has been seen: the sums, and segments not yet in them.
class evidence
{
public:
    //! Either source may be null. Both must outlive the view.
    evidence(const cross_spectra* sums,
             const segment_spectra* loose,
             const segmentation& cut);

    const segmentation& cut() const { return d_cut; }
    const chowliu::moments& moments() const { return d_moments; }
    int channels() const { return static_cast<int>(d_moments.energy.size()); }
    //! L_eff
    double segments(int a, int b) const
    {
        return d_cut.independent_segments(d_moments.equivalent_segments(a, b));
    }

    pair_sums sums(int a, int b) const;

    //! Disjoint parts of the evidence, whose differences show its sampling noise.
    int parts() const { return static_cast<int>(d_shares.size()); }
    double share(int part) const { return d_shares[part]; }
    pair_sums part_sums(int part, int a, int b) const;

    //! \p gains are what each input was multiplied by.
    coherency_matrix coherency(const std::vector<double>& gains,
                               const settings& options,
                               thread_pool& pool) const;

    //! What turns sums of these inputs into a two-sided density, at a gain of 1.
    double density_scale() const { return d_density_scale; }

private:
    const cross_spectra* d_sums;
    const segment_spectra* d_loose;
    segmentation d_cut;
    chowliu::moments d_moments;
    std::vector<double> d_shares;
    double d_density_scale = 0;
};

} // namespace gr::chowliu
