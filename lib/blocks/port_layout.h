// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/chowliu/settings.h>
#include <gnuradio/io_signature.h>

#include <cstddef>
#include <type_traits>

namespace gr::chowliu {

template <class T>
constexpr sample_kind kind_of =
    std::is_floating_point_v<T> ? sample_kind::real : sample_kind::complex;

//! How a block's channels are spread over its ports and items.
struct port_layout {
    //! \throws std::invalid_argument naming the value and the limit that it breaks
    port_layout(int channels, sample_kind kind, int vlen, bool interleaved);

    int ports() const { return interleaved ? 1 : channels; }
    std::size_t sample_bytes() const;
    //! From one sample of a channel to its next, in a port's buffer.
    std::size_t step_bytes() const;
    gr::io_signature::sptr signature() const;

    int channels;
    sample_kind kind;
    int vlen;
    bool interleaved;
};

} // namespace gr::chowliu
