// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/chowliu/network.h>

#include <Eigen/Core>

#include <functional>
#include <vector>

namespace gr::chowliu {

//! The power of the noise that is added to a link's unit-power target.
double noise_power(const network_link& link);

//! A forest of links with its exact spectra: the truth that estimates are held against.
class network_model
{
public:
    //! Scales each link's taps to its SNR, and fills in its MI rate.
    //! \throws std::invalid_argument if the links form a loop
    network_model(int nodes, sample_kind kind, std::vector<network_link> links);

    int nodes() const { return static_cast<int>(d_links_at.size()); }
    const std::vector<network_link>& links() const { return d_links; }
    //! Indices into links(), such that a node is fed before it feeds others.
    const std::vector<int>& flow_order() const { return d_flow_order; }

    //! Of one of links(), around the unit circle, without its delay.
    const Eigen::ArrayXcd& coherency(std::size_t link) const { return d_coherency[link]; }

    //! The same for its filter.
    const Eigen::ArrayXcd& response(std::size_t link) const { return d_responses[link]; }

    //! Calls visit(a, b, coherence) for the connected a < b among the first \p channels.
    void for_each_pair(
        int channels,
        const std::function<void(int, int, const Eigen::ArrayXd&)>& visit) const;
    //! The MI rates among the first \p channels nodes, row by row.
    std::vector<double> mi(int channels) const;

private:
    void order_links();
    double mi_rate(const Eigen::ArrayXd& coherence) const;

    sample_kind d_kind;
    std::vector<network_link> d_links;
    std::vector<std::vector<int>> d_links_at; //!< the links that touch each node
    std::vector<int> d_flow_order;
    std::vector<Eigen::ArrayXcd> d_responses;
    std::vector<Eigen::ArrayXcd> d_coherency;
};

} // namespace gr::chowliu
