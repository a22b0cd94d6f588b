// SPDX-License-Identifier: GPL-3.0-or-later
#include "latent/quartet.h"

#include <algorithm>
#include <cmath>

namespace gr::chowliu {
namespace {

using Eigen::ArrayXf;

//! No network is exactly a tree. However long the record, a standard error stays above
//! this share of the loss of the links around the edge.
constexpr float model_error = 0.005F;
//! The share of the correction for leakage that counts as its standard error.
constexpr float leakage_error = 0.04F;
//! An error that bins have in common does not average out, so it weighs this much more.
constexpr float blur_penalty = 25;
//! Neighbouring bins of Hann segments overlap: their sum varies twice as much.
constexpr float hann_variance_factor = 2;

/*
 * A weight taken from a bin's own estimates would favour the bins that erred one way. So
 * it comes from two bins off on either side, unless the bin is plainly unlike those.
 */
ArrayXf unbiased_weights(const ArrayXf& noise)
{
    constexpr Eigen::Index offset = 2;
    constexpr float max_contrast = 4;
    ArrayXf around = noise;
    const Eigen::Index inner = noise.size() - 2 * offset;
    if (inner > 0) {
        around.segment(offset, inner) = (noise.head(inner) + noise.tail(inner)) / 2;
    }
    return around.max(noise / max_contrast).min(noise * max_contrast).inverse();
}

} // namespace

separation measure_separation(pair_cache& pairs, int a, int b, int c, int d)
{
    const pair_evidence& ab = pairs(a, b);
    const pair_evidence& cd = pairs(c, d);
    const pair_evidence& ac = pairs(a, c);
    const pair_evidence& bd = pairs(b, d);
    const pair_evidence& ad = pairs(a, d);
    const pair_evidence& bc = pairs(b, c);
    const float chance = 1 / pairs.segments({ a, b, c, d });

    const Eigen::Index bins = pairs.usable().size();
    ArrayXf contrast(bins);
    ArrayXf blur(bins);
    ArrayXf product(bins);
    ArrayXf noise(bins);
    ArrayXf loss(bins);
    ArrayXf strength(bins);
#pragma omp simd
    for (Eigen::Index k = 0; k < bins; ++k) {
        const auto measured = [k](const pair_evidence& pair) {
            return pair.coherence[k];
        };
        const auto restored = [k](const pair_evidence& pair) {
            return pair.coherence[k] + pair.leakage[k];
        };
        const auto contrast_of = [&](auto g) {
            return g(ab) * g(cd) - (g(ac) * g(bd) + g(ad) * g(bc)) / 2;
        };
        contrast[k] = contrast_of(restored);
        strength[k] = measured(ab) * measured(cd);

        // At one node, the contrast has the variance 2 product noise / L. There u is the
        // share of an input that the node does not explain; its best partner bounds it.
        const auto larger = [](float x, float y) { return x > y ? x : y; };
        const auto g = [&](const pair_evidence& pair) {
            return larger(measured(pair), 0) + chance / 2;
        };
        const auto unexplained = [&](const auto& x, const auto& y, const auto& z) {
            return larger(1 - larger(measured(x), larger(measured(y), measured(z))),
                          min_incoherence);
        };
        const float ua = unexplained(ab, ac, ad);
        const float ub = unexplained(ab, bc, bd);
        const float uc = unexplained(ac, bc, cd);
        const float ud = unexplained(ad, bd, cd);
        product[k] = (g(ab) * g(cd) + g(ac) * g(bd) + g(ad) * g(bc)) / 3;
        noise[k] = g(cd) * ua * ub + g(ab) * uc * ud +
                   (ua * (g(bd) * uc + g(bc) * ud) + ub * (g(ad) * uc + g(ac) * ud)) / 4;
        // The correction for leakage is of second order, and fails as the leakage grows.
        const float leakage = (ab.leakage[k] + cd.leakage[k] + ac.leakage[k] +
                               bd.leakage[k] + ad.leakage[k] + bc.leakage[k]) /
                              4;
        blur[k] = leakage_error * std::abs(contrast[k] - contrast_of(measured)) +
                  product[k] * leakage * leakage;
        loss[k] = ua * ub + uc * ud + (ua + ub) * (uc + ud) / 4;
    }

    const ArrayXf weight =
        pairs.usable() *
        unbiased_weights(noise + blur.square() * (blur_penalty / chance) / product);
    const float overlap = pairs.coherency().windowed ? hann_variance_factor : 1;
    const double variance =
        2 * chance * overlap * (weight.square() * product * noise).sum();
    const double typical_loss = std::max((weight * strength * loss.sqrt()).sum(), 0.0F);
    const double error = std::hypot(
        std::sqrt(variance), model_error * typical_loss, (weight * blur).sum());
    if (error == 0) {
        return {};
    }
    return { (weight * contrast).sum() / error, error / std::max(typical_loss, error) };
}

} // namespace gr::chowliu
