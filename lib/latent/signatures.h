// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "latent/pair_cache.h"

#include <Eigen/Core>

#include <vector>

namespace gr::chowliu {

//! The window mixes two sources within this many bins of their border.
constexpr int border_bins = 3;

using bin_mask = Eigen::Array<bool, Eigen::Dynamic, 1>;

//! Positions in a list of bins, from first up to but not including last.
struct bin_range {
    int first = 0;
    int last = 0;

    int size() const { return last - first; }
};

//! The runs of positions in \p within at which \p holds is true.
template <class Predicate>
std::vector<bin_range> runs_of(bin_range within, Predicate holds)
{
    std::vector<bin_range> runs;
    for (int place = within.first; place < within.last; ++place) {
        if (holds(place)) {
            if (runs.empty() || runs.back().last != place) {
                runs.push_back({ place, place });
            }
            ++runs.back().last;
        }
    }
    return runs;
}

/*!
 * The strongest source of each usable bin, as the gains and phases with which it reaches
 * the inputs. They change smoothly with frequency for as long as the source is the same.
 */
class signatures
{
public:
    signatures(const pair_cache& pairs, const std::vector<int>& inputs);

    //! The usable bins, by frequency. Everything else here counts positions in this list.
    const std::vector<int>& bins() const { return d_bins; }

    //! The ranges between silent gaps.
    std::vector<bin_range> occupied() const;
    //! Cuts \p range where one steady signature gives way to another. There can be none
    //! at the positions that are \p shared among sources.
    std::vector<bin_range> cut_at_jumps(bin_range range, const bin_mask& shared) const;
    //! Does the source of \p lower, carried on upwards, arrive as that of \p upper?
    bool continues(bin_range lower, bin_range upper) const;

private:
    double likeness(int a, int b) const;
    double likeness_but_for_sign(int a, int b) const;
    int distance(int from, int to) const;
    bool jumps_at(int place, const bin_mask& shared) const;
    bool is_gap(bin_range lower, bin_range upper) const;
    Eigen::ArrayXcd turn_per_bin(bin_range range, Eigen::Index reference) const;

    frequency_grid d_grid;
    double d_chance; //!< the coherence of independent inputs
    std::vector<int> d_bins;
    //! The coherence of a typical input with the one that hears the source best.
    Eigen::ArrayXd d_level;
    Eigen::ArrayXd d_top_level; //!< the same for the input that has most
    Eigen::ArrayXXd d_gain;     //!< a row for each position; an input's mean power is 1
    Eigen::MatrixXcd d_vectors; //!< a unit column for each position
};

} // namespace gr::chowliu
