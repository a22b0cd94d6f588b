// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/chowliu/api.h>
#include <gnuradio/chowliu/settings.h>

#include <complex>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace gr::chowliu {

constexpr int max_link_taps = 4096;
constexpr double max_link_snr_db = 100;           //!< either way
constexpr std::int64_t max_total_delay = 1 << 24; //!< samples, summed over the links

/*!
 * \brief What a simulated network is made of. What is not given is drawn from the seed.
 *
 * filters, snr_db and delays each hold one value for all links, or one for each edge.
 */
struct network_settings {
    //! (source, target) pairs that form a forest. Random if absent; empty for no links.
    std::optional<std::vector<node_pair>> edges;
    int trees = 1;  //!< separate trees among random edges
    int hidden = 0; //!< nodes that are not recorded, numbered from channels

    //! Taps of the links, to any scale. Random if empty.
    std::vector<std::vector<std::complex<double>>> filters;
    int taps = 6; //!< length of a random filter; 1 is a pure gain

    //! What a node gets from its source, over its own noise.
    std::vector<double> snr_db = { 3 };
    double snr_spread_db = 0; //!< each link is up to this much above or below, at random

    std::vector<std::int64_t> delays = { 0 }; //!< samples before a link's first tap
    std::int64_t delay_spread = 0;            //!< each link is up to this much later

    std::uint64_t seed = 0;
};

//! target = taps * source, \c delay samples later, plus white noise.
struct network_link {
    int source = 0;
    int target = 0;
    std::vector<std::complex<double>> taps; //!< as applied
    std::int64_t delay = 0;
    double snr_db = 0;
    double mi = 0; //!< true mutual-information rate, nats a sample
};

/*!
 * \brief A forest of linear filters driven by Gaussian noise, which knows its own truth.
 *
 * Every node has unit power, and is stationary from the first sample. The samples depend
 * on the settings alone, not on how many are asked for at a time. Use one network from
 * one thread at a time.
 */
class CHOWLIU_API network
{
public:
    //! \throws std::invalid_argument naming the value and the limit that it breaks
    network(int channels, sample_kind kind, const network_settings& settings = {});
    network(network&& other) noexcept;
    network& operator=(network&& other) noexcept;
    ~network();

    int channels() const;
    sample_kind kind() const;
    const network_settings& settings() const;
    //! Samples of each channel generated so far.
    std::int64_t position() const;

    //! The true (source, target) pairs, hidden nodes included, in the order of links().
    std::vector<node_pair> edges() const;
    const std::vector<network_link>& links() const;
    //! The true MI rates of all pairs of channels, row by row, in nats a sample.
    std::vector<double> mi() const;

    /*!
     * \brief Writes the next samples.
     *
     * Sample n of channel i goes to outputs[i][n * stride]. To interleave the channels,
     * let outputs[i] = buffer + i and stride = channels().
     *
     * \throws std::invalid_argument if the samples are not of this network's kind
     */
    void generate(std::complex<float>* const* outputs,
                  std::int64_t samples,
                  std::ptrdiff_t stride = 1);
    void generate(float* const* outputs, std::int64_t samples, std::ptrdiff_t stride = 1);

    //! From the next sample on, follows \p edges, or else random ones that differ from
    //! the present ones where others exist. Random filters are drawn anew.
    //! \throws std::invalid_argument for bad edges, and then changes nothing
    void rewire(const std::optional<std::vector<node_pair>>& edges = std::nullopt);

private:
    struct impl;
    std::unique_ptr<impl> d_impl;
};

} // namespace gr::chowliu
