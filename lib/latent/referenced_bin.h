// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/chowliu/settings.h>

#include <Eigen/Core>

#include <vector>

namespace gr::chowliu {

/*!
 * One bin of inputs y that are known only up to a common part: x = y + m.
 *
 * If x is a forest with precision J, then m given y has the mean -w'y, with
 * w = J1 / 1'J1, and the variance v = 1 / 1'J1. The likeliest w and v are those that
 * bring the spectra of x closest to that forest.
 */
class referenced_bin
{
public:
    //! \p spectra must outlive the bin. It starts as if the x were independent.
    explicit referenced_bin(const Eigen::MatrixXcd& spectra);

    //! Moves towards the likeliest common part under \p edges, until a round gains less
    //! than \p tolerance. Returns the negative log-likelihood, up to a constant.
    double fit(const std::vector<node_pair>& edges, double tolerance);

    //! The cross-spectrum of x.
    std::complex<double> restored(Eigen::Index a, Eigen::Index b) const
    {
        return (*d_spectra)(a, b) - d_shared[a] - std::conj(d_shared[b]) + d_common_power;
    }
    double restored_power(Eigen::Index a) const { return d_power[a]; }
    double restored_coherence(Eigen::Index a, Eigen::Index b) const;

private:
    //! w, and then ln v.
    using parameters = Eigen::VectorXcd;

    void adopt(const parameters& values);
    parameters improved(const std::vector<node_pair>& edges) const;
    double cost(const std::vector<node_pair>& edges) const;

    const Eigen::MatrixXcd* d_spectra;
    parameters d_parameters;
    Eigen::VectorXcd d_shared; //!< minus the cross-spectra of y and m
    double d_common_power = 0;
    Eigen::ArrayXd d_power; //!< of x
};

} // namespace gr::chowliu
