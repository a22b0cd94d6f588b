// SPDX-License-Identifier: GPL-3.0-or-later
#include "latent/referenced_forest.h"

#include "inference/spanning_forest.h"
#include "latent/referenced_bin.h"

#include <cmath>
#include <limits>

namespace gr::chowliu {
namespace {

//! With more inputs the average says little of any one, and refitting finds the forest.
constexpr int max_searched_inputs = 16;
//! With this few, one start often ends at a wrong forest.
constexpr int max_restarted_inputs = 8;
constexpr int max_refits = 8;
//! A candidate's fit stops once a round gains less than this share of what it lags by.
constexpr double rough_tolerance = 0.02;

template <class Weight>
std::vector<node_pair> heaviest_forest(int inputs, double least, Weight weight)
{
    std::vector<weighted_pair> candidates;
    for (int b = 0; b < inputs; ++b) {
        for (int a = 0; a < b; ++a) {
            if (const double value = weight(a, b); value > least) {
                candidates.push_back({ value, a, b });
            }
        }
    }
    return max_weight_forest(inputs, std::move(candidates)).edges;
}

struct candidate {
    std::vector<node_pair> edges;
    std::vector<referenced_bin> bins;
    double cost = 0; //!< the mean over the bins

    void fit(double tolerance)
    {
        cost = 0;
        for (referenced_bin& bin : bins) {
            cost += bin.fit(edges, tolerance) / static_cast<double>(bins.size());
        }
    }
};

class forest_search
{
public:
    forest_search(const std::vector<Eigen::MatrixXcd>& spectra, double segments)
        : d_spectra(spectra),
          d_inputs(static_cast<int>(spectra.front().rows())),
          d_segments(segments),
          d_tolerance(0.01 * d_inputs / segments),
          // The scatter between the costs of two forests that both fit.
          d_margin(d_inputs / (segments * std::sqrt(spectra.size())))
    {
    }

    std::vector<node_pair> run() const
    {
        // Links that pass their input on nearly unchanged are mostly lost with the
        // average. Other forests then fit as well, so this one has the first claim.
        candidate best = start_from(most_alike());
        keep_better(best, refitted(best));
        keep_better(best, refitted(start_from({})));
        if (d_inputs <= max_searched_inputs) {
            best = climbed(std::move(best));
        }
        for (int hub = 0; d_inputs <= max_restarted_inputs && hub < d_inputs; ++hub) {
            keep_better(best, climbed(refitted(start_from(star(hub)))));
        }
        return best.edges;
    }

private:
    bool keep_better(candidate& best, candidate other) const
    {
        // Edges that only fit noise gain about two parameters' worth each.
        const auto penalised = [&](const candidate& one) {
            return one.cost + 2 * static_cast<double>(one.edges.size()) / d_segments;
        };
        const bool is_better = penalised(other) < penalised(best) - d_margin;
        if (is_better) {
            best = std::move(other);
        }
        return is_better;
    }

    candidate climbed(candidate current) const
    {
        while (keep_better(current, refitted(best_exchange(current)))) {
        }
        return current;
    }

    std::vector<node_pair> star(int hub) const
    {
        return heaviest_forest(
            d_inputs, 0, [&](int a, int b) { return a == hub || b == hub ? 1 : 0; });
    }

    //! The tree of the smallest differences, which no reference changes.
    std::vector<node_pair> most_alike() const
    {
        return heaviest_forest(d_inputs, 0, [&](int a, int b) {
            double sum = std::numeric_limits<double>::min();
            for (const Eigen::MatrixXcd& bin : d_spectra) {
                sum += std::max(0.0, (bin(a, a) + bin(b, b) - 2.0 * bin(a, b)).real());
            }
            return 1 / sum;
        });
    }

    candidate start_from(std::vector<node_pair> edges) const
    {
        candidate start{ std::move(edges), { d_spectra.begin(), d_spectra.end() } };
        start.fit(d_tolerance);
        return start;
    }

    //! Restores the common part and takes the forest of the result, in turns.
    candidate refitted(candidate current) const
    {
        const auto bins = static_cast<double>(current.bins.size());
        Eigen::ArrayXXd information(d_inputs, d_inputs);
        for (int refit = 0; refit < max_refits; ++refit) {
            current.fit(d_tolerance);
            information.setOnes();
            for (const referenced_bin& bin : current.bins) {
                for (int b = 0; b < d_inputs; ++b) {
                    for (int a = 0; a < b; ++a) {
                        information(a, b) *= 1 - bin.restored_coherence(a, b);
                    }
                }
            }
            const std::vector<node_pair> before = std::exchange(
                current.edges,
                significant_forest(-information.log() / bins, bins, d_segments));
            if (current.edges == before) {
                break;
            }
        }
        return current;
    }

    //! The best forest that has one other edge. Refitting alone stays near its start,
    //! since the restored spectra favour the forest that restored them.
    candidate best_exchange(const candidate& current) const
    {
        const forest present(d_inputs, current.edges);
        candidate best = current;
        best.cost = std::numeric_limits<double>::infinity();
        const auto consider = [&](node_pair added, std::optional<node_pair> dropped) {
            std::vector<node_pair> edges = current.edges;
            edges.erase(std::remove(edges.begin(), edges.end(), dropped), edges.end());
            edges.push_back(added);
            candidate trial{ std::move(edges), current.bins };
            trial.fit(rough_tolerance);
            if (trial.cost < best.cost) {
                best = std::move(trial);
            }
        };
        for (int b = 0; b < d_inputs; ++b) {
            for (int a = 0; a < b; ++a) {
                if (!present.connected(a, b)) {
                    consider({ a, b }, std::nullopt);
                } else if (!present.adjacent(a, b)) {
                    for (int node = a; node != b; node = present.next_step(node, b)) {
                        consider({ a, b }, std::minmax(node, present.next_step(node, b)));
                    }
                }
            }
        }
        return best;
    }

    const std::vector<Eigen::MatrixXcd>& d_spectra;
    int d_inputs;
    double d_segments;
    double d_tolerance;
    double d_margin;
};

} // namespace

std::vector<node_pair>
significant_forest(const Eigen::ArrayXXd& information, double bins, double segments)
{
    // A little past the usual five deviations, as the common part adds noise of its own.
    constexpr double deviations = 8;
    return heaviest_forest(static_cast<int>(information.rows()),
                           (1 + deviations / std::sqrt(bins)) / segments,
                           [&](int a, int b) { return information(a, b); });
}

std::vector<node_pair>
find_referenced_forest(const std::vector<Eigen::MatrixXcd>& spectra, double segments)
{
    return forest_search(spectra, segments).run();
}

} // namespace gr::chowliu
