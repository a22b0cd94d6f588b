// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/chowliu/api.h>
#include <gnuradio/chowliu/sink_settings.h>
#include <gnuradio/chowliu/topology.h>

#include <functional>
#include <memory>

namespace gr::chowliu {

/*!
 * \brief Tells how its inputs are connected, while they stream.
 *
 * Reports leave the "topology" port as PDUs (see message.h), and the last one of a finite
 * stream is final. The "command" port takes "reset" and "report". The tags rx_time,
 * rx_rate and rx_freq reveal start offsets, overflows and retunes.
 *
 * The estimator runs on a thread of its own behind a queue of at most 256 MiB, so a
 * readout does not hold up a radio. No sample is dropped: a full queue holds the inputs
 * back, and raises the flag overloaded if they come in real time.
 *
 * Every method may be called from any thread, whether or not the flowgraph runs. reset(),
 * report() and configure() act after the samples received so far, and wait for that.
 */
template <class T>
class CHOWLIU_API topology_sink : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<topology_sink<T>>;

    /*!
     * \param channels    the number of signals
     * \param vlen        consecutive samples of one signal in an item
     * \param interleaved one port whose item is a sample of every signal
     * \param settings    of the estimator, the reports and the log
     * \throws std::invalid_argument for a bad setting, or a log that is in the way
     * \throws std::system_error if the log cannot be opened
     */
    static sptr make(int channels,
                     int vlen = 1,
                     bool interleaved = false,
                     const sink_settings& settings = {});

    //! The latest readout, in full detail; up to date once the flowgraph has stopped.
    virtual topology result() const = 0;

    //! Reads out now, and publishes that if the flowgraph runs.
    virtual topology report() = 0;

    //! Forgets the samples and flags so far. Sample positions carry on.
    virtual void reset() = 0;

    virtual sink_settings settings() const = 0;

    /*!
     * \brief Changes settings: configure([](auto& s) { s.alpha = 0.001; }).
     *
     * \p change runs on the estimator's thread, and must not call the sink.
     * \throws as make(), and then changes nothing
     */
    virtual void configure(const std::function<void(sink_settings&)>& change) = 0;
};

using topology_sink_c = topology_sink<gr_complex>;
using topology_sink_f = topology_sink<float>;

} // namespace gr::chowliu
