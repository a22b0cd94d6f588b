// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/commands.h"

#include <stdexcept>
#include <utility>

namespace gr::chowliu {

namespace {

const command_table::mapped_type* find(const command_table& commands,
                                       const pmt::pmt_t& name)
{
    if (!pmt::is_symbol(name)) {
        return nullptr;
    }
    const auto found = commands.find(pmt::symbol_to_string(name));
    return found == commands.end() ? nullptr : &found->second;
}

void obey(const command_table& commands, const pmt::pmt_t& item)
{
    const bool is_pair = pmt::is_pair(item);
    if (const auto* named = is_pair ? find(commands, pmt::car(item)) : nullptr) {
        if (!pmt::is_false(pmt::cdr(item))) {
            (*named)(pmt::cdr(item));
        }
    } else if (const auto* bare = find(commands, is_pair ? pmt::cdr(item) : item)) {
        (*bare)(pmt::PMT_NIL);
    } else {
        std::string names;
        for (const auto& command : commands) {
            names += (names.empty() ? "" : " or ") + command.first;
        }
        throw std::invalid_argument("expected " + names);
    }
}

} // namespace

std::function<void(const pmt::pmt_t&)> command_handler(command_table commands,
                                                       gr::logger_ptr logger)
{
    return [commands = std::move(commands),
            logger = std::move(logger)](const pmt::pmt_t& message) {
        // The items of a dict stand newest first.
        const bool several = pmt::is_dict(message) && !pmt::is_null(message);
        try {
            for (pmt::pmt_t rest = several ? pmt::reverse(message) : pmt::list1(message);
                 pmt::is_pair(rest);
                 rest = pmt::cdr(rest)) {
                obey(commands, pmt::car(rest));
            }
        } catch (const std::exception& error) {
            logger->warn("ignored a command: {}", error.what());
        }
    };
}

} // namespace gr::chowliu
