// SPDX-License-Identifier: GPL-3.0-or-later
#include "inference/spanning_forest.h"

#include <cppunit/extensions/HelperMacros.h>

#include <algorithm>
#include <bitset>
#include <random>

namespace gr::chowliu {

class spanning_forest_test : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(spanning_forest_test);
    CPPUNIT_TEST(it_matches_brute_force);
    CPPUNIT_TEST(upper_bounds_give_the_same_forest);
    CPPUNIT_TEST(a_required_edge_stays);
    CPPUNIT_TEST_SUITE_END();

    static constexpr int nodes = 6;
    static constexpr int trials = 30;
    std::mt19937 d_random{ 1 };

    double draw() { return std::uniform_real_distribution<>()(d_random); }

    std::vector<weighted_pair> some_pairs(double share)
    {
        std::vector<weighted_pair> pairs;
        for (int a = 0; a < nodes; ++a) {
            for (int b = a + 1; b < nodes; ++b) {
                if (draw() < share) {
                    pairs.push_back({ draw(), a, b });
                }
            }
        }
        return pairs;
    }

    //! Tries every subset of the pairs.
    static std::vector<node_pair> brute_force(const std::vector<weighted_pair>& pairs)
    {
        std::vector<node_pair> best;
        double most = 0;
        for (unsigned subset = 0; subset < 1U << pairs.size(); ++subset) {
            std::array<int, nodes> part{ 0, 1, 2, 3, 4, 5 };
            std::vector<node_pair> edges;
            double total = 0;
            for (std::size_t n = 0; n < pairs.size() && total >= 0; ++n) {
                if (std::bitset<32>(subset)[n]) {
                    const int from = part[pairs[n].a];
                    const int to = part[pairs[n].b];
                    std::replace(part.begin(), part.end(), from, to);
                    edges.emplace_back(pairs[n].a, pairs[n].b);
                    total = from == to ? -1 : total + pairs[n].weight;
                }
            }
            if (total > most) {
                most = total;
                best = edges;
            }
        }
        return best;
    }

public:
    void it_matches_brute_force()
    {
        for (int trial = 0; trial < trials; ++trial) {
            const auto pairs = some_pairs(trial % 2 == 0 ? 1 : 0.4);
            CPPUNIT_ASSERT(max_weight_forest(nodes, pairs).edges == brute_force(pairs));
        }
    }

    void upper_bounds_give_the_same_forest()
    {
        for (int trial = 0; trial < trials; ++trial) {
            const auto allowed = some_pairs(0.7);
            auto bounds = some_pairs(1);
            const auto refine = [&](int a, int b) -> std::optional<double> {
                for (const weighted_pair& pair : allowed) {
                    if (pair.a == a && pair.b == b) {
                        return pair.weight;
                    }
                }
                return std::nullopt;
            };
            for (weighted_pair& pair : bounds) {
                pair.weight += refine(pair.a, pair.b).value_or(0);
            }
            CPPUNIT_ASSERT(max_weight_forest(nodes, bounds, refine).edges ==
                           brute_force(allowed));
        }
    }

    void a_required_edge_stays()
    {
        for (int trial = 0; trial < trials; ++trial) {
            auto pairs = some_pairs(1);
            const forest found = max_weight_forest(
                nodes, pairs, {}, { { pairs[trial % 15].a, pairs[trial % 15].b } });
            pairs[trial % 15].weight = 100;
            CPPUNIT_ASSERT(found.edges == brute_force(pairs));
        }
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(spanning_forest_test);

} // namespace gr::chowliu
