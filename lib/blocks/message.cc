// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/chowliu/message.h>

#include "blocks/pmt_document.h"

#include <stdexcept>
#include <vector>

namespace gr::chowliu {

pmt::pmt_t encode(const topology& result)
{
    std::vector<float> rates;
    rates.reserve(result.edges.size());
    for (const edge& link : result.edges) {
        rates.push_back(static_cast<float>(link.mi));
    }
    return pmt::cons(to_pmt(to_document(result)),
                     pmt::init_f32vector(rates.size(), rates));
}

topology decode(const pmt::pmt_t& message)
{
    const pmt::pmt_t metadata =
        message && pmt::is_pdu(message) ? pmt::car(message) : message;
    if (!metadata || pmt::is_null(metadata) || !pmt::is_dict(metadata)) {
        throw std::invalid_argument(
            "this is no topology message, which is a PDU with a dict of results");
    }
    return from_document(from_pmt(metadata));
}

} // namespace gr::chowliu
