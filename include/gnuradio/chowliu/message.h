// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/chowliu/api.h>
#include <gnuradio/chowliu/topology.h>
#include <pmt/pmt.h>

namespace gr::chowliu {

/*!
 * \brief \p result as a PDU.
 *
 * The metadata has the fields of the JSON report without its sentences, and the payload
 * is the edges' MI rates as 32-bit floats.
 */
CHOWLIU_API pmt::pmt_t encode(const topology& result);

//! \throws std::invalid_argument unless \p message is such a PDU, or its metadata
CHOWLIU_API topology decode(const pmt::pmt_t& message);

} // namespace gr::chowliu
