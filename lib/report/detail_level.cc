// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/chowliu/report.h>

#include <array>
#include <stdexcept>

namespace gr::chowliu {

namespace {
constexpr std::array detail_names{ "edges", "spectra", "matrix" };
}

std::string to_string(detail_level value)
{
    return detail_names.at(static_cast<std::size_t>(value));
}

detail_level parse_detail(const std::string& name)
{
    for (std::size_t level = 0; level < detail_names.size(); ++level) {
        if (name == detail_names[level]) {
            return static_cast<detail_level>(level);
        }
    }
    throw std::invalid_argument("detail is \"" + name +
                                "\"; it must be edges, spectra or matrix");
}

topology trimmed(const topology& result, detail_level detail)
{
    topology kept = result;
    if (detail < detail_level::matrix) {
        kept.mi = std::vector<double>();
    }
    if (detail < detail_level::spectra) {
        for (edge& link : kept.edges) {
            link.spectra.reset();
            if (link.rival) {
                link.rival->partial_coherence = std::vector<float>();
            }
        }
    }
    return kept;
}

} // namespace gr::chowliu
