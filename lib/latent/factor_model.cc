// SPDX-License-Identifier: GPL-3.0-or-later
#include "latent/factor_model.h"

#include <Eigen/Eigenvalues>

#include <limits>
#include <utility>

namespace gr::chowliu {
namespace {

constexpr int max_rounds = 20;
//! The fit has settled when a round removes less than this share of the divergence.
constexpr double min_progress = 0.02;
//! Keeps the whitened matrix well conditioned when an input is a source itself.
constexpr double min_noise_share = 1e-3;

} // namespace

factor_fit fit_factors(const Eigen::MatrixXcd& coherency, int sources)
{
    const Eigen::Index inputs = coherency.rows();
    const Eigen::LLT<Eigen::MatrixXcd> factor(coherency);
    factor_fit fit{ std::numeric_limits<double>::infinity(), 0 };
    if (factor.info() != Eigen::Success) {
        return fit;
    }
    const Eigen::MatrixXcd identity = Eigen::MatrixXcd::Identity(inputs, inputs);
    const Eigen::ArrayXd unpredicted =
        factor.solve(identity).diagonal().real().cwiseInverse();
    fit.information = -2 * factor.matrixLLT().diagonal().real().array().log().sum();
    // Each input's own noise, over what the others cannot predict of it.
    Eigen::ArrayXd noise_share = Eigen::ArrayXd::Constant(
        inputs, 1 - static_cast<double>(sources) / static_cast<double>(inputs));

    Eigen::SelfAdjointEigenSolver<Eigen::MatrixXcd> solver;
    for (int round = 0; round < max_rounds; ++round) {
        // With the noise whitened, the best loadings are the leading eigenvectors.
        const Eigen::VectorXd scale = (noise_share * unpredicted).rsqrt();
        const Eigen::MatrixXcd whitened =
            scale.asDiagonal() * coherency * scale.asDiagonal();
        solver.compute(whitened);
        const Eigen::ArrayXd rest = solver.eigenvalues().head(inputs - sources);
        const double before =
            std::exchange(fit.divergence, (rest - 1 - rest.log()).sum());
        if (fit.divergence > (1 - min_progress) * before) {
            break;
        }

        const Eigen::MatrixXcd loadings = solver.eigenvectors().rightCols(sources);
        const Eigen::VectorXd shrinkage =
            1 - solver.eigenvalues().tail(sources).array().max(1).inverse();
        Eigen::MatrixXcd precision =
            identity - loadings * shrinkage.asDiagonal() * loadings.adjoint();
        for (Eigen::Index i = 0; i < inputs; ++i) {
            const Eigen::VectorXcd column = precision.col(i);
            const double own = column[i].real();
            const double step =
                std::max((column.dot(whitened * column).real() - own) / (own * own),
                         min_noise_share / noise_share[i] - 1);
            precision -= step / (1 + step * own) * column * column.adjoint();
            noise_share[i] *= 1 + step;
        }
    }
    return fit;
}

} // namespace gr::chowliu
