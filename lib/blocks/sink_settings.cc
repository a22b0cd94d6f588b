// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/chowliu/sink_settings.h>

#include <array>
#include <stdexcept>

namespace gr::chowliu {

namespace {
constexpr std::array log_mode_names = { "refuse", "append", "overwrite" };
} // namespace

std::string to_string(log_mode value)
{
    return log_mode_names.at(static_cast<std::size_t>(value));
}

log_mode parse_log_mode(const std::string& name)
{
    for (std::size_t i = 0; i < log_mode_names.size(); ++i) {
        if (name == log_mode_names.at(i)) {
            return static_cast<log_mode>(i);
        }
    }
    throw std::invalid_argument("log_mode is \"" + printable(name) +
                                "\", but must be refuse, append or overwrite");
}

} // namespace gr::chowliu
