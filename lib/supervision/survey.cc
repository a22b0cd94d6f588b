// SPDX-License-Identifier: GPL-3.0-or-later
#include "supervision/survey.h"

namespace gr::chowliu {
namespace {

// Less than this may be what is left of a link that is badly aligned.
constexpr double least_significance = 8;
constexpr double false_link_chance = 1e-4;

} // namespace

settings for_survey(const settings& options)
{
    settings plain;
    plain.sample_rate = options.sample_rate;
    plain.bands = options.bands;
    return plain;
}

survey::survey(ranking& pairs, const settings& options)
{
    const mi_rates& rates = pairs.rates;
    const int channels = pairs.coherency.channels;
    links = pairs.best_forest(false_link_chance, {}, least_significance);
    for (const auto& [a, b] : links.edges) {
        score += pairs.weights.weight(a, b);
    }

    std::vector<weighted_pair> ranked;
    if (options.horizon == horizon_since_change) {
        coherence.setZero(channels, channels);
    }
    for (int a = 0; a < channels; ++a) {
        for (int b = a + 1; b < channels; ++b) {
            if (!links.connected(a, b) && pairs.is_allowed(a, b)) {
                ranked.push_back({ rates.significance(b, a), a, b });
            }
            if (coherence.size() > 0 && pairs.is_allowed(a, b)) {
                coherence(a, b) = coherence(b, a) = static_cast<float>(
                    rates.mean_coherence(a, b) - 1 / pairs.coherency.segments(b, a));
            }
        }
    }
    std::sort(ranked.rbegin(), ranked.rend());
    for (const weighted_pair& pair : ranked) {
        apart.emplace_back(pair.a, pair.b);
    }
}

void survey::keep_only(const forest& present)
{
    links = present;
    apart.clear();
    for (int a = 0; a < links.nodes(); ++a) {
        for (int b = a + 1; b < links.nodes(); ++b) {
            if (!links.connected(a, b)) {
                apart.emplace_back(a, b);
            }
        }
    }
}

} // namespace gr::chowliu
