// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/port_layout.h"

#include "support/refuse.h"

#include <gnuradio/gr_complex.h>

namespace gr::chowliu {

namespace {
// GNU Radio counts a buffer's bytes in an int, and a buffer holds several items.
constexpr int max_vlen = 1 << 22;
} // namespace

port_layout::port_layout(int channels, sample_kind kind, int vlen, bool interleaved)
    : channels(channels), kind(kind), vlen(vlen), interleaved(interleaved)
{
    if (channels < 2 || channels > max_channels) {
        refuse("channels is {}, but must be from 2 to {}", channels, max_channels);
    }
    if (vlen < 1 || vlen > max_vlen) {
        refuse("vlen is {}, but must be from 1 to {}", vlen, max_vlen);
    }
    if (interleaved && vlen != 1) {
        refuse("vlen is {}, but must be 1 on an interleaved port, whose item is one "
               "sample of every channel",
               vlen);
    }
}

std::size_t port_layout::sample_bytes() const
{
    return kind == sample_kind::real ? sizeof(float) : sizeof(gr_complex);
}

std::size_t port_layout::step_bytes() const
{
    return sample_bytes() * (interleaved ? channels : 1);
}

gr::io_signature::sptr port_layout::signature() const
{
    return gr::io_signature::make(
        ports(), ports(), static_cast<int>(step_bytes()) * vlen);
}

} // namespace gr::chowliu
