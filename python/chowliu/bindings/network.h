// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/chowliu/network.h>

#include <pybind11/pybind11.h>

#include <mutex>
#include <stdexcept>

namespace gr::chowliu::python {

//! Python's Network. Its long calls run without the GIL, and so must exclude each other.
class shared_network : public network
{
public:
    using network::network;

    std::unique_lock<std::mutex> claim()
    {
        std::unique_lock lock(d_busy, std::try_to_lock);
        if (!lock) {
            throw std::runtime_error("the network is in use by another thread");
        }
        return lock;
    }

private:
    std::mutex d_busy;
};

//! Raises ValueError unless \p dtype is a real or complex floating-point type.
sample_kind simulated_kind(const pybind11::object& dtype);

/*!
 * \brief The network_settings that \p keywords name; None stands for a default.
 *
 * A value for all links needs no list around it. Raises TypeError for an unknown name or
 * a wrong type; ranges are left to the network.
 */
network_settings network_settings_from(const pybind11::dict& keywords);

} // namespace gr::chowliu::python
