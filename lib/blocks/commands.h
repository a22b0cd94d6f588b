// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/logger.h>
#include <pmt/pmt.h>

#include <functional>
#include <map>
#include <string>

namespace gr::chowliu {

//! What to do for each command's name, given the value that came with it.
using command_table = std::map<std::string, std::function<void(const pmt::pmt_t& value)>>;

/*!
 * \brief A message handler that obeys \p commands, and logs what it cannot obey.
 *
 * A command is its name as a symbol, a pair (name . value) or (anything . name), or a
 * dict of such pairs: whatever stock strobes and buttons can send. The value #f, as from
 * a toggle that is switched off, asks for nothing.
 */
std::function<void(const pmt::pmt_t&)> command_handler(command_table commands,
                                                       gr::logger_ptr logger);

} // namespace gr::chowliu
