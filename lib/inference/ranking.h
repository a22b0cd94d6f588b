// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "inference/link_test.h"
#include "inference/spanning_forest.h"
#include "spectra/lines.h"

#include <set>

namespace gr::chowliu {

//! The pairs of some evidence, weighed and tested, and the forest that they make.
class ranking
{
public:
    //! \p seen and \p lines must outlive the ranking. Null \p lines keeps the tones.
    ranking(const evidence& seen,
            const std::vector<double>& gains,
            const line_map* lines,
            const settings& options,
            thread_pool& pool);
    ranking(const ranking&) = delete;
    ranking& operator=(const ranking&) = delete;

    //! The max-weight forest of the links that have at most \p alpha chance of being
    //! false; with 1, a spanning tree of the live inputs. Pairs whose rate is under \p
    //! least_significance are not even tested.
    forest best_forest(double alpha,
                       const std::vector<node_pair>& required = {},
                       double least_significance = 0);
    //! Both inputs are live, and the user has not forbidden the pair.
    bool is_allowed(int a, int b) const;

    const evidence& seen;
    const line_map* const lines;
    bool average_referenced = false;
    const coherency_matrix coherency;
    const mi_rates rates;
    pair_weights weights;
    link_test test;

private:
    coherency_matrix
    prepare(const std::vector<double>& gains, const settings& options, thread_pool& pool);

    std::set<node_pair> d_forbidden;
};

} // namespace gr::chowliu
