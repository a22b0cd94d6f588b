// SPDX-License-Identifier: GPL-3.0-or-later
#include "report/wording.h"

#include <gnuradio/chowliu/report.h>

#include <spdlog/fmt/fmt.h>

#include <algorithm>

namespace gr::chowliu {

namespace {

constexpr double thinnest_pen = 1;
constexpr double thickest_pen = 4;

//! Graphviz expands both \N and &amp; inside a quoted label.
std::string quoted(const std::string& text)
{
    std::string escaped = "\"";
    for (const char c : printable(text)) {
        if (c == '"' || c == '\\') {
            escaped += '\\';
        }
        escaped += c;
        if (c == '&') {
            escaped += "amp;";
        }
    }
    return escaped + "\"";
}

std::string caption(const topology& result)
{
    std::string text = "confidence " + wording::percent(result.latent.empty()
                                                            ? result.confidence
                                                            : result.latent_confidence);
    for (const auto& [code, raised] : result.flags) {
        text += "; " + to_string(code);
    }
    return quoted(text);
}

std::string nodes(const topology& result)
{
    int count = result.channels;
    for (const auto& [a, b] : result.latent) {
        count = std::max({ count, a + 1, b + 1 });
    }
    std::string text;
    for (int node = 0; node < count; ++node) {
        text += fmt::format("    {} [label={}{}];\n",
                            node,
                            quoted(node_name(result, node)),
                            node < result.channels ? "" : ", style=dashed");
    }
    return text;
}

std::string edge_line(const edge& link, double strongest)
{
    const double share = strongest > 0 ? std::max(link.mi, 0.0) / strongest : 0;
    std::string attributes =
        fmt::format("label=\" {:.3g} \", penwidth={:.2f}",
                    link.mi,
                    thinnest_pen + share * (thickest_pen - thinnest_pen));
    if (link.source) {
        attributes += *link.source == link.a ? ", dir=forward" : ", dir=back";
    }
    if (link.confidence < sure_confidence) {
        attributes += ", style=dashed";
    }
    return fmt::format("    {} -- {} [{}];\n", link.a, link.b, attributes);
}

std::string links(const topology& result)
{
    double strongest = 0;
    for (const edge& link : result.edges) {
        strongest = std::max(strongest, link.mi);
    }
    std::string text;
    if (result.latent.empty()) {
        for (const edge& link : result.edges) {
            text += edge_line(link, strongest);
        }
    }
    for (const auto& [a, b] : result.latent) {
        const node_pair ends = std::minmax(a, b);
        const auto measured =
            std::find_if(result.edges.begin(), result.edges.end(), [&](const edge& link) {
                return node_pair(link.a, link.b) == ends;
            });
        // The hidden end comes first, which draws it above its receivers.
        text += measured != result.edges.end()
                    ? edge_line(*measured, strongest)
                    : fmt::format("    {} -- {};\n", ends.second, ends.first);
    }
    return text;
}

} // namespace

std::string to_dot(const topology& result)
{
    return fmt::format("graph topology {{\n    label={};\n{}{}}}\n",
                       caption(result),
                       nodes(result),
                       links(result));
}

} // namespace gr::chowliu
