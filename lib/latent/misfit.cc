// SPDX-License-Identifier: GPL-3.0-or-later
#include "latent/misfit.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace gr::chowliu {
namespace {

using Eigen::ArrayXf;

//! No network is exactly a tree: this share of a dependence may go unexplained.
constexpr float model_tolerance = 0.005F;
//! Leakage is estimated to second order only.
constexpr float leakage_margin = 2;
//! Standard deviations that chance passes in none of thousands of tests.
constexpr double misfit_threshold = 5;
//! Each input is tested with this many of its nearest. A loop is short in this measure,
//! since the link that closes it makes its ends near.
constexpr std::size_t neighbourhood = 8;

float larger(float x, float y) { return x > y ? x : y; }

//! Without the care for infinities that keeps std::complex from being vectorised.
struct phasor {
    float real;
    float imag;

    phasor operator*(phasor other) const
    {
        return { real * other.real - imag * other.imag,
                 real * other.imag + imag * other.real };
    }
    phasor operator-(phasor other) const
    {
        return { real - other.real, imag - other.imag };
    }
    float norm() const { return real * real + imag * imag; }
};

phasor at(const coherency_view& pair, int bin)
{
    return { pair.real[bin], pair.imag_sign * pair.imag[bin] };
}

//! Where three paths meet, R_ab R_bc R_ca is real and positive. Gives, bin by bin, its
//! negative real part and its imaginary part, in units of what chance and leakage allow.
Eigen::ArrayX2f triple_residuals(pair_cache& pairs, int a, int b, int c)
{
    const coherency_view ab = pairs.coherency().pair(a, b);
    const coherency_view bc = pairs.coherency().pair(b, c);
    const coherency_view ca = pairs.coherency().pair(c, a);
    const ArrayXf& leak_ab = pairs(a, b).leakage;
    const ArrayXf& leak_bc = pairs(b, c).leakage;
    const ArrayXf& leak_ca = pairs(c, a).leakage;
    const float chance = 1 / pairs.segments({ a, b, c });

    Eigen::ArrayX2f residuals(pairs.usable().size(), 2);
    const auto bins = static_cast<int>(residuals.rows());
#pragma omp simd
    for (int k = 0; k < bins; ++k) {
        const float gab = ab.coherence(k);
        const float gbc = bc.coherence(k);
        const float gca = ca.coherence(k);
        const float ua = larger(1 - larger(gab, gca), min_incoherence);
        const float ub = larger(1 - larger(gab, gbc), min_incoherence);
        const float uc = larger(1 - larger(gbc, gca), min_incoherence);
        const float product = gab * gbc * gca;
        const float allowed =
            chance * (gbc * gca * ua * ub + gab * gca * ub * uc + gab * gbc * ua * uc) +
            model_tolerance * product * (ua * ub + ub * uc + ua * uc) +
            leakage_margin *
                larger(leak_ab[k] * leak_bc[k] * gca + leak_bc[k] * leak_ca[k] * gab +
                           leak_ca[k] * leak_ab[k] * gbc,
                       0) +
            std::numeric_limits<float>::min();
        const phasor cycle = at(ab, k) * at(bc, k) * at(ca, k);
        const float unit = 1 / std::sqrt(allowed);
        residuals(k, 0) = unit * larger(-cycle.real, 0);
        residuals(k, 1) = unit * cycle.imag;
    }
    return residuals;
}

//! Counts only what bins have above 2, so that empty bins do not drown a narrow misfit.
bool is_significant(const ArrayXf& misfit, const pair_cache& pairs)
{
    constexpr float offset = 2;
    constexpr double one_bin_tail = 15; // an exponential's tail is longer than a normal's
    const double mean = std::exp(-offset);
    const double bins = pairs.usable().sum();
    const double variance =
        bins * mean * (2 - mean) / pairs.coherency().independent_share();
    return (pairs.usable() * (misfit - offset).max(0)).sum() >
           bins * mean + misfit_threshold * std::sqrt(variance) + one_bin_tail;
}

class tree_test
{
public:
    tree_test(pair_cache& pairs, const latent_tree& tree, const std::vector<int>& inputs)
        : d_pairs(pairs), d_hops(pairs.coherency().channels)
    {
        for (const int input : inputs) {
            d_hops[input] = tree.hops_from(input);
        }
    }

    //! Tests each input of \p group against its first three. Returns those that fail.
    std::vector<int> misfit_among(const std::vector<int>& group)
    {
        d_pairs.trim();
        for (std::size_t i = 2; i < group.size(); ++i) {
            for (const int other : { group[1], group[i - 1] }) {
                if (!fits_triple(group[0], other, group[i])) {
                    return { group[0], other, group[i] };
                }
            }
            if (i > 2 && !fits_quartet(group[0], group[1], group[2], group[i])) {
                return { group[0], group[1], group[2], group[i] };
            }
        }
        return {};
    }

private:
    bool fits_triple(int a, int b, int c)
    {
        if (!is_new({ a, b, c })) {
            return true;
        }
        if (through_one_node(a, b, b, c) || through_one_node(b, c, c, a) ||
            through_one_node(c, a, a, b)) {
            return fits(a, b, b, c) && fits(b, c, c, a) && fits(c, a, a, b);
        }
        // A loop of pure gains has one phase in all bins, which shows best in their sum.
        const Eigen::ArrayX2f residuals = triple_residuals(d_pairs, a, b, c);
        const double pooled = (d_pairs.usable() * residuals.col(1)).sum();
        return std::abs(pooled) <= misfit_threshold * std::sqrt(d_pairs.usable().sum()) &&
               !is_significant(residuals.square().rowwise().sum(), d_pairs);
    }

    bool fits_quartet(int a, int b, int c, int d)
    {
        return !is_new({ a, b, c, d }) ||
               (fits(a, b, c, d) && fits(a, c, b, d) && fits(a, d, b, c));
    }

    bool is_new(std::vector<int> inputs)
    {
        std::sort(inputs.begin(), inputs.end());
        return d_tested.insert(std::move(inputs)).second;
    }

    bool through_one_node(int a, int b, int c, int d) const
    {
        return d_hops[a][c] + d_hops[b][d] == d_hops[a][d] + d_hops[b][c];
    }

    bool fits(int a, int b, int c, int d)
    {
        return !through_one_node(a, b, c, d) ||
               !is_significant(tetrad_misfit(d_pairs, a, b, c, d), d_pairs);
    }

    pair_cache& d_pairs;
    std::vector<std::vector<int>> d_hops;
    std::set<std::vector<int>> d_tested;
};

} // namespace

ArrayXf tetrad_misfit(pair_cache& pairs, int a, int b, int c, int d)
{
    const coherency_matrix& coherency = pairs.coherency();
    const coherency_view ac = coherency.pair(a, c);
    const coherency_view bd = coherency.pair(b, d);
    const coherency_view ad = coherency.pair(a, d);
    const coherency_view bc = coherency.pair(b, c);
    const pair_evidence& near = pairs(a, b);
    const pair_evidence& far = pairs(c, d);
    const float chance = 1 / pairs.segments({ a, b, c, d });

    ArrayXf misfit(pairs.usable().size());
    const auto bins = static_cast<int>(misfit.size());
#pragma omp simd
    for (int k = 0; k < bins; ++k) {
        const float across =
            ac.coherence(k) + bd.coherence(k) + ad.coherence(k) + bc.coherence(k);
        const float first_canonical = across < 1 ? across : 1;
        const float residuals = larger(1 - near.coherence[k], min_incoherence) *
                                larger(1 - far.coherence[k], min_incoherence);
        const float allowed =
            first_canonical * (residuals * (chance + model_tolerance * across / 4) +
                               leakage_margin * larger(near.leakage[k], 0) *
                                   larger(far.leakage[k], 0)) +
            std::numeric_limits<float>::min();
        misfit[k] = (at(ac, k) * at(bd, k) - at(ad, k) * at(bc, k)).norm() / allowed;
    }
    return misfit;
}

std::vector<int> find_misfit(pair_cache& pairs,
                             const Eigen::ArrayXXd& mi,
                             const std::vector<int>& inputs,
                             const latent_tree& tree)
{
    std::vector<std::vector<int>> groups;
    const auto add_group = [&](std::vector<int>& group, int centre, std::size_t count) {
        std::partial_sort(group.begin() + 1,
                          group.begin() + static_cast<std::ptrdiff_t>(count),
                          group.end(),
                          [&](int a, int b) { return mi(a, centre) > mi(b, centre); });
        groups.emplace_back(group.begin(),
                            group.begin() + static_cast<std::ptrdiff_t>(count));
    };
    for (const int node : tree.hidden_nodes()) {
        std::vector<int> around;
        for (const int neighbour : tree.neighbours(node)) {
            around.push_back(tree.inputs_behind(node, neighbour).front());
        }
        add_group(around, around.front(), around.size());
    }
    std::vector<int> all = inputs;
    for (const int input : inputs) {
        std::iter_swap(all.begin(), std::find(all.begin(), all.end(), input));
        add_group(all, input, std::min(1 + neighbourhood, all.size()));
    }

    tree_test test(pairs, tree, inputs);
    for (const std::vector<int>& group : groups) {
        if (std::vector<int> misfit = test.misfit_among(group); !misfit.empty()) {
            return misfit;
        }
    }
    return {};
}

} // namespace gr::chowliu
