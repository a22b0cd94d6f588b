// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/chowliu/api.h>
#include <gnuradio/chowliu/network.h>
#include <gnuradio/sync_block.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace gr::chowliu {

/*!
 * \brief The signals at the nodes of a simulated network, whose truth it knows.
 *
 * The "command" port takes "rewire", with or without edges. The first item of a new
 * wiring carries the tag "rewired" on every port, whose value lists the edges. Every
 * method may be called from any thread.
 */
template <class T>
class CHOWLIU_API tree_source : virtual public gr::sync_block
{
public:
    using sptr = std::shared_ptr<tree_source<T>>;

    /*!
     * \param channels    the number of signals
     * \param vlen        consecutive samples of one signal in an item
     * \param interleaved one port whose item is a sample of every signal
     * \param samples     of each signal, a multiple of \p vlen; 0 never ends
     * \param settings    of the network
     * \throws std::invalid_argument naming the value and the limit that it breaks
     */
    static sptr make(int channels,
                     int vlen = 1,
                     bool interleaved = false,
                     std::int64_t samples = 0,
                     const network_settings& settings = {});

    //! The true (source, target) pairs, hidden nodes included.
    virtual std::vector<node_pair> edges() const = 0;
    virtual std::vector<network_link> links() const = 0;
    //! The true MI rates of all pairs of channels, row by row, in nats a sample.
    virtual std::vector<double> mi() const = 0;
    virtual int channels() const = 0;

    //! Follows \p edges from the next sample on, or else new random ones.
    //! \throws std::invalid_argument for bad edges, and then changes nothing
    virtual void
    rewire(const std::optional<std::vector<node_pair>>& edges = std::nullopt) = 0;
};

using tree_source_c = tree_source<gr_complex>;
using tree_source_f = tree_source<float>;

} // namespace gr::chowliu
