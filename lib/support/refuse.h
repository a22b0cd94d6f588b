// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <spdlog/fmt/fmt.h>

#include <stdexcept>

namespace gr::chowliu {

//! Throws the error for bad input, which Python sees as ValueError.
template <class... Values>
[[noreturn]] void refuse(fmt::format_string<Values...> format, Values&&... values)
{
    throw std::invalid_argument(fmt::format(format, std::forward<Values>(values)...));
}

} // namespace gr::chowliu
