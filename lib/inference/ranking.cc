// SPDX-License-Identifier: GPL-3.0-or-later
#include "inference/ranking.h"

#include "inference/average_reference.h"

namespace gr::chowliu {

ranking::ranking(const evidence& seen,
                 const std::vector<double>& gains,
                 const line_map* lines,
                 const settings& options,
                 thread_pool& pool)
    : seen(seen),
      lines(lines),
      coherency(prepare(gains, options, pool)),
      rates(coherency, pool),
      weights(rates),
      test(seen, rates, weights)
{
    for (const auto& [a, b] : options.forbid) {
        d_forbidden.insert(std::minmax(a, b));
    }
}

coherency_matrix ranking::prepare(const std::vector<double>& gains,
                                  const settings& options,
                                  thread_pool& pool)
{
    coherency_matrix result = seen.coherency(gains, options, pool);
    average_referenced = result.windowed && is_average_referenced(result);
    if (average_referenced) {
        restore_common_part(result);
    }
    if (lines != nullptr) {
        lines->cap(result, pool);
    }
    return result;
}

bool ranking::is_allowed(int a, int b) const
{
    return coherency.live[a] && coherency.live[b] &&
           d_forbidden.count(std::minmax(a, b)) == 0;
}

forest ranking::best_forest(double alpha,
                            const std::vector<node_pair>& required,
                            double least_significance)
{
    const bool spans = alpha >= 1;
    std::vector<weighted_pair> candidates;
    for (int a = 0; a < coherency.channels; ++a) {
        for (int b = a + 1; b < coherency.channels; ++b) {
            if (is_allowed(a, b) &&
                (spans || rates.significance(b, a) > least_significance)) {
                candidates.push_back({ weights.upper_bound(b, a), a, b });
            }
        }
    }
    const auto refine = [&](int a, int b) -> std::optional<double> {
        if (spans || test.false_link_chance(a, b) <= alpha) {
            return weights.weight(a, b);
        }
        return std::nullopt;
    };
    return max_weight_forest(coherency.channels, std::move(candidates), refine, required);
}

} // namespace gr::chowliu
