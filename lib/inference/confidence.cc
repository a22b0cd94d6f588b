// SPDX-License-Identifier: GPL-3.0-or-later
#include "inference/confidence.h"

#include "support/distributions.h"

#include <numeric>
#include <queue>

namespace gr::chowliu {
namespace {

// Candidates are found by a quick weight, and the best of them by the true one.
constexpr std::size_t candidates_per_edge = 4;
constexpr std::size_t rivals_per_edge = 2;
// A further rival matters only within this many standard errors.
constexpr double distant = 8;
constexpr int fewest_parts = 4;
// Inputs count as surely apart once a link of this rate over the whole band would show,
// or one this much weaker than the weakest edge.
constexpr double notable_rate = 0.01;
constexpr double weaker_link = 0.25;

//! For the edge above each node, the heaviest pairs whose path runs through it.
std::vector<std::vector<weighted_pair>> find_candidates(const ranking& pairs,
                                                        const forest& tree)
{
    std::vector<weighted_pair> others;
    for (int a = 0; a < tree.nodes(); ++a) {
        for (int b = a + 1; b < tree.nodes(); ++b) {
            if (tree.connected(a, b) && !tree.adjacent(a, b) && pairs.is_allowed(a, b)) {
                others.push_back({ pairs.weights.estimate(b, a), a, b });
            }
        }
    }
    std::vector<std::vector<weighted_pair>> found(tree.nodes());
    // Paths jump over the edges that have all their candidates.
    std::vector<int> above(tree.nodes());
    std::iota(above.begin(), above.end(), 0);
    const auto first_open = [&](int node) {
        while (above[node] != node) {
            node = above[node] = above[above[node]];
        }
        return node;
    };
    std::priority_queue<weighted_pair> queue({}, std::move(others));
    for (std::size_t open = tree.edges.size(); open > 0 && !queue.empty(); queue.pop()) {
        int one = first_open(queue.top().a);
        int other = first_open(queue.top().b);
        while (one != other) {
            int& deeper = tree.depth[one] >= tree.depth[other] ? one : other;
            found[deeper].push_back(queue.top());
            if (found[deeper].size() == candidates_per_edge) {
                above[deeper] = tree.parent[deeper];
                --open;
            }
            deeper = first_open(tree.parent[deeper]);
        }
    }
    return found;
}

//! Standard errors, from how the statistics move when a part of the evidence is left out.
class jackknife
{
public:
    explicit jackknife(ranking& pairs) : d_pairs(pairs)
    {
        const evidence& seen = pairs.seen;
        for (int part = 0; seen.cut().windowed && part < seen.parts(); ++part) {
            if (seen.share(part) > 0) {
                d_parts.push_back(part);
            }
        }
        if (d_parts.size() < fewest_parts || seen.moments().segments < 2 * fewest_parts) {
            d_parts.clear();
        }
    }

    double rate_error(int a, int b)
    {
        const double gaussian = gaussian_error(a, b);
        return d_parts.empty() ? gaussian
                               : std::max(gaussian, spread(replicas(a, b).col(0)));
    }

    double margin_error(const edge& link, const weighted_pair& other)
    {
        if (d_parts.empty()) {
            return std::hypot(gaussian_error(link.a, link.b),
                              gaussian_error(other.a, other.b));
        }
        return spread(replicas(link.a, link.b).col(1) -
                      replicas(other.a, other.b).col(1));
    }

    double chance_positive(double margin, double error) const
    {
        // Weights agree to about this where two inputs are copies.
        constexpr double rounding = 1e-7;
        const double score = margin / std::max(error, rounding);
        return d_parts.empty()
                   ? normal_cdf(score)
                   : student_cdf(score, static_cast<double>(d_parts.size() - 1));
    }

private:
    double gaussian_error(int a, int b) const
    {
        return d_pairs.rates.standard_error(a, b, d_pairs.rates.mean_coherence(a, b));
    }

    // A part far below an eighth is taken out several times over, so that what it moves
    // stands clear of rounding.
    double multiple(int part) const
    {
        return std::max(
            1.0, std::sqrt(1 / (cross_spectra::most_batches * d_pairs.seen.share(part))));
    }

    double spread(const Eigen::ArrayXd& values) const
    {
        Eigen::ArrayXd precision(values.size());
        for (index_t n = 0; n < values.size(); ++n) {
            const double share = d_pairs.seen.share(d_parts[n]);
            const double times = multiple(d_parts[n]);
            precision[n] = std::pow((1 - times * share) / times, 2) / share;
        }
        const double centre = (values * precision).sum() / precision.sum();
        return std::sqrt((precision * (values - centre).square()).sum() /
                         static_cast<double>(values.size() - 1));
    }

    //! The pair's corrected rate and its weight, without each part in turn.
    const Eigen::ArrayX2d& replicas(int a, int b)
    {
        const auto [place, is_new] = d_replicas.try_emplace({ a, b }, d_parts.size(), 2);
        const pair_sums whole = is_new ? d_pairs.seen.sums(a, b) : pair_sums();
        for (index_t n = 0; is_new && n < place->second.rows(); ++n) {
            const int part = d_parts[n];
            const double times = multiple(part);
            coherency_row row = normalise(whole - static_cast<float>(times) *
                                                      d_pairs.seen.part_sums(part, a, b));
            // Rounding leaves nonsense where one part holds all the power.
            row = row.max(-1).min(1);
            if (d_pairs.lines != nullptr) {
                d_pairs.lines->cap(a, b, d_pairs.coherency.line_bins, row.data());
            }
            const double share = d_pairs.seen.share(part);
            const double left =
                std::pow(1 - times * share, 2) / (1 + times * (times - 2) * share);
            const double segments = 1 + (d_pairs.coherency.segments(a, b) - 1) * left;
            place->second(n, 0) = d_pairs.rates.of_row(row.data()) -
                                  d_pairs.rates.bandwidth() / (segments - 1);
            place->second(n, 1) = d_pairs.weights.reweigh(a, b, row.data(), segments);
        }
        return place->second;
    }

    ranking& d_pairs;
    std::vector<int> d_parts;
    std::map<node_pair, Eigen::ArrayX2d> d_replicas;
};

//! The chance that no rival truly outweighs the edge. Records the closest.
double face_rivals(ranking& pairs,
                   jackknife& noise,
                   std::vector<weighted_pair> rivals,
                   edge& link)
{
    for (weighted_pair& other : rivals) {
        other.weight = pairs.weights.weight(other.a, other.b);
    }
    std::sort(rivals.rbegin(), rivals.rend());
    rivals.resize(std::min(rivals.size(), rivals_per_edge));
    double chance = 1;
    double closest = 2;
    for (const weighted_pair& other : rivals) {
        const double margin = pairs.weights.weight(link.a, link.b) - other.weight;
        if (link.rival &&
            margin > distant * std::max(link.mi_error, link.rival->margin_error)) {
            break;
        }
        const double error = noise.margin_error(link, other);
        const double beaten = noise.chance_positive(margin, error);
        chance *= beaten;
        if (beaten < closest) {
            closest = beaten;
            link.rival = rival{};
            link.rival->a = other.a;
            link.rival->b = other.b;
            link.rival->margin = margin;
            link.rival->margin_error = error;
        }
    }
    return chance;
}

//! The chance that a link worth noting between two of the trees would have shown.
double chance_none_missed(const ranking& pairs, const forest& tree)
{
    const mi_rates& rates = pairs.rates;
    double notable = notable_rate * rates.bandwidth();
    for (const auto& [a, b] : tree.edges) {
        notable = std::min(notable, weaker_link * std::max(0.0, rates.corrected(a, b)));
    }
    double least = std::numeric_limits<double>::infinity();
    for (int a = 0; a < tree.nodes(); ++a) {
        for (int b = a + 1; b < tree.nodes(); ++b) {
            if (!tree.connected(a, b) && pairs.is_allowed(a, b)) {
                const double coherence =
                    notable / rates.bandwidth() + 1 / pairs.coherency.segments(a, b);
                least = std::min(least,
                                 (notable - rates.corrected(a, b)) /
                                     rates.standard_error(a, b, coherence));
            }
        }
    }
    return normal_cdf(least);
}

} // namespace

double assess_confidence(ranking& pairs,
                         const forest& tree,
                         const std::vector<node_pair>& required,
                         std::vector<edge>& edges)
{
    const auto candidates = find_candidates(pairs, tree);
    const forest given(tree.nodes(), required);
    jackknife noise(pairs);
    double whole = chance_none_missed(pairs, tree);
    for (edge& link : edges) {
        link.mi_error = noise.rate_error(link.a, link.b);
        link.confidence = 1;
        if (!given.adjacent(link.a, link.b)) {
            const int child = tree.parent[link.a] == link.b ? link.a : link.b;
            link.confidence = (1 - pairs.test.false_link_chance(link.a, link.b)) *
                              face_rivals(pairs, noise, candidates[child], link);
        }
        whole *= link.confidence;
    }
    return whole;
}

} // namespace gr::chowliu
