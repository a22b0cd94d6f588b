// SPDX-License-Identifier: GPL-3.0-or-later
#include "report/wording.h"

#include <gnuradio/chowliu/report.h>

#include <boost/locale/encoding_utf.hpp>
#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace gr::chowliu {

namespace {

bool is_control(char32_t c)
{
    const bool terminal = c < 0x20 || (c >= 0x7f && c <= 0x9f);
    // Line breaks, and the marks that reverse the text which follows them.
    const bool layout = (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    return terminal || layout;
}

} // namespace

std::string printable(const std::string& text)
{
    using boost::locale::conv::utf_to_utf;
    std::string safe;
    for (const char32_t c : utf_to_utf<char32_t>(text)) {
        const auto code = static_cast<std::uint32_t>(c);
        if (!is_control(c)) {
            safe += utf_to_utf<char>(&c, &c + 1);
        } else if (code <= 0xff) {
            safe += fmt::format("\\x{:02x}", code);
        } else {
            safe += fmt::format("\\u{:04x}", code);
        }
    }
    return safe;
}

std::string node_name(const topology& result, int node)
{
    if (node >= result.channels) {
        return fmt::format("hidden {}", node - result.channels + 1);
    }
    return result.labels.empty() ? std::to_string(node) : result.labels.at(node);
}

namespace wording {

std::string grouped(std::int64_t value)
{
    std::string digits = std::to_string(value);
    const int first = value < 0 ? 1 : 0;
    for (int place = static_cast<int>(digits.size()) - 3; place > first; place -= 3) {
        digits.insert(place, ",");
    }
    return digits;
}

std::string counted(std::int64_t count, const std::string& noun)
{
    return grouped(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string with_prefix(double value, const std::string& unit)
{
    constexpr std::array prefixes{ "n", "u", "m", "", "k", "M", "G" };
    std::size_t chosen = 3;
    for (; std::abs(value) >= 1000 && chosen + 1 < prefixes.size(); ++chosen) {
        value /= 1000;
    }
    for (; value != 0 && std::abs(value) < 1 && chosen > 0; --chosen) {
        value *= 1000;
    }
    return fmt::format("{:.4g} {}{}", value, prefixes[chosen], unit);
}

namespace {

std::string duration(double seconds)
{
    constexpr std::array<std::pair<double, const char*>, 3> units{
        { { 86400, "days" }, { 3600, "h" }, { 60, "min" } }
    };
    for (const auto& [size, name] : units) {
        if (seconds >= 2 * size) {
            return fmt::format("{:.5g} {}", std::round(10 * seconds / size) / 10, name);
        }
    }
    return with_prefix(seconds, "s");
}

} // namespace

std::string span(std::int64_t samples, double sample_rate)
{
    std::string text = counted(samples, "sample");
    if (sample_rate > 0) {
        text += " (" + duration(static_cast<double>(samples) / sample_rate) + ")";
    }
    return text;
}

std::string frequency(double value, double sample_rate)
{
    return sample_rate > 0 ? with_prefix(value, "Hz")
                           : fmt::format("{:.4g} cycles/sample", value);
}

std::string percent(double probability)
{
    // The excess keeps 0.95, which is stored as a little less, from reading 94.9%.
    const double per_mille = std::floor(probability * 1000 + 1e-9);
    return per_mille >= 999 ? ">99.9%" : fmt::format("{:.1f}%", per_mille / 10);
}

std::string listed(const std::vector<std::string>& items, std::size_t most)
{
    const std::size_t shown = std::min(items.size(), most);
    std::string text;
    for (std::size_t i = 0; i < shown; ++i) {
        if (i > 0) {
            text += i + 1 == items.size() ? " and " : ", ";
        }
        text += items[i];
    }
    if (shown < items.size()) {
        text += fmt::format(" and {} more", items.size() - shown);
    }
    return text;
}

std::vector<std::string> names(const topology& result, const std::vector<int>& nodes)
{
    std::vector<std::string> all;
    all.reserve(nodes.size());
    for (const int node : nodes) {
        all.push_back(printable(node_name(result, node)));
    }
    return all;
}

} // namespace wording

} // namespace gr::chowliu
