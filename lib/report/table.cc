// SPDX-License-Identifier: GPL-3.0-or-later
#include "report/wording.h"

#include <gnuradio/chowliu/report.h>

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

namespace gr::chowliu {

namespace {

constexpr std::size_t line_width = 88;

//! Terminal columns that \p text takes, found from the padding that fmt gives it.
std::size_t display_width(const std::string& text)
{
    const std::size_t ample = 2 * text.size() + 1;
    return ample + text.size() - fmt::formatted_size("{:<{}}", text, ample);
}

std::string wrapped(const std::string& text, const std::string& first, const char* next)
{
    std::string lines;
    std::string line = first;
    std::istringstream words(text);
    for (std::string word; std::getline(words, word, ' ');) {
        if (line != first && display_width(line + word) >= line_width) {
            lines += line + "\n";
            line = next;
        }
        line += " " + word;
    }
    return lines + line + "\n";
}

struct column {
    std::vector<std::string> cells; //!< the heading first
    bool right_aligned = true;
};

std::string tabulated(const std::vector<column>& columns)
{
    std::vector<std::string> rows(columns.front().cells.size());
    for (const auto& [cells, right_aligned] : columns) {
        const auto empty = [](const std::string& cell) { return cell.empty(); };
        if (std::all_of(cells.begin() + 1, cells.end(), empty)) {
            continue;
        }
        std::size_t width = 0;
        for (const std::string& cell : cells) {
            width = std::max(width, display_width(cell));
        }
        for (std::size_t row = 0; row < rows.size(); ++row) {
            const std::string padding(width - display_width(cells[row]), ' ');
            rows[row] += "  ";
            rows[row] += right_aligned ? padding + cells[row] : cells[row] + padding;
        }
    }
    std::string text;
    for (const std::string& row : rows) {
        text += row.substr(0, row.find_last_not_of(' ') + 1) + "\n";
    }
    return text;
}

std::string joined(const topology& result, int from, const char* line, int to)
{
    return printable(node_name(result, from)) + line + printable(node_name(result, to));
}

std::string heading(const topology& result)
{
    std::string text = fmt::format("{} {} inputs, {}",
                                   result.channels,
                                   result.is_complex ? "complex" : "real",
                                   wording::span(result.samples, result.sample_rate));
    if (result.first_sample != 0) {
        text += " from sample " + wording::grouped(result.first_sample);
    }
    if (!result.final) {
        text += " so far";
    }
    if (result.center_frequency) {
        text += fmt::format(", at {:.10g} MHz", *result.center_frequency / 1e6);
    }
    text += "; " + to_string(result.method);
    if (result.segment_length > 0) {
        text += fmt::format(", segments of {}", result.segment_length);
    }
    return text + "\n";
}

std::string latent_tree(const topology& result)
{
    // Each link is listed once, under its higher end, which is hidden if either is.
    std::map<int, std::vector<int>> neighbours;
    for (const auto& [a, b] : result.latent) {
        neighbours[std::max(a, b)].push_back(std::min(a, b));
    }
    std::string hidden;
    std::string recorded;
    for (auto& [node, others] : neighbours) {
        std::sort(others.begin(), others.end());
        (node >= result.channels ? hidden : recorded) +=
            wrapped(wording::listed(wording::names(result, others), others.size()),
                    "  " + printable(node_name(result, node)) + " --",
                    "     ");
    }
    return fmt::format("\nTree with hidden nodes, confidence {}:\n{}{}",
                       wording::percent(result.latent_confidence),
                       hidden,
                       recorded);
}

std::string doubt(const topology& result, const edge& link)
{
    if (link.confidence >= sure_confidence) {
        return "";
    }
    if (!link.rival) {
        return "unsure";
    }
    return fmt::format("unsure: rival {} (MI {:.3g})",
                       joined(result, link.rival->a, " -- ", link.rival->b),
                       link.rival->mi);
}

std::string edge_table(const topology& result)
{
    column ends{ { "edge" }, false };
    column mi{ { "MI (nats)" } };
    column error{ { "+/-" } };
    column confidence{ { "confidence" } };
    column delay{ { "delay (samples)" } };
    column offset{ { "carrier offset" } };
    column drift{ { "drift" } };
    column note{ { "" }, false };
    for (const edge& link : result.edges) {
        // An arrow reads from left to right, and the figures beside it follow it.
        const bool reversed = link.source == link.b;
        const auto along = [&](double value) { return reversed ? 0 - value : value; };
        ends.cells.push_back(joined(result,
                                    reversed ? link.b : link.a,
                                    link.source ? " -> " : " -- ",
                                    reversed ? link.a : link.b));
        mi.cells.push_back(fmt::format("{:.4f}", link.mi));
        error.cells.push_back(link.mi_error > 0 ? fmt::format("{:.4f}", link.mi_error)
                                                : "");
        confidence.cells.push_back(wording::percent(link.confidence));
        const double shown_delay = std::abs(link.delay) < 0.005 ? 0 : along(link.delay);
        delay.cells.push_back(fmt::format("{:.2f}", shown_delay)); // never -0.00
        offset.cells.push_back(
            link.frequency_offset == 0
                ? ""
                : wording::frequency(along(link.frequency_offset), result.sample_rate));
        drift.cells.push_back(
            link.drift_ppm == 0 ? "" : fmt::format("{:.2f} ppm", along(link.drift_ppm)));
        note.cells.push_back(doubt(result, link));
    }
    return tabulated({ ends, mi, error, confidence, delay, offset, drift, note });
}

std::string unlinked_inputs(const topology& result)
{
    std::vector<bool> linked(result.channels);
    for (const edge& link : result.edges) {
        linked.at(link.a) = linked.at(link.b) = true;
    }
    std::vector<int> alone;
    for (int input = 0; input < result.channels; ++input) {
        if (!linked[input]) {
            alone.push_back(input);
        }
    }
    if (alone.empty()) {
        return "";
    }
    return wrapped(wording::listed(wording::names(result, alone), alone.size()),
                   "  unlinked:",
                   "   ");
}

std::string forest(const topology& result)
{
    const std::string confidence = wording::percent(result.confidence);
    if (result.edges.empty()) {
        return "\nNo links found, confidence " + confidence + ".\n";
    }
    const int trees = result.channels - static_cast<int>(result.edges.size());
    return fmt::format("\n{}{}, confidence {}:\n{}{}",
                       trees == 1 ? "Tree" : fmt::format("Forest of {} parts", trees),
                       result.latent.empty() ? "" : " over the inputs alone",
                       confidence,
                       edge_table(result),
                       unlinked_inputs(result));
}

std::string remarks(const topology& result)
{
    std::string text;
    if (result.more_samples) {
        text += fmt::format("To be sure, record about {} more.\n",
                            wording::span(*result.more_samples, result.sample_rate));
    }
    if (result.evidence_age > 0) {
        text += fmt::format("Every link was last heard {} ago.\n",
                            wording::span(result.evidence_age, result.sample_rate));
    }
    for (const auto& [code, raised] : result.flags) {
        text += wrapped(flag_message(result, code), "[" + to_string(code) + "]", " ");
    }
    return text.empty() ? text : "\n" + text;
}

} // namespace

std::string to_table(const topology& result)
{
    std::string text = heading(result);
    if (!result.latent.empty()) {
        text += latent_tree(result);
    }
    if (result.flags.count(flag_code::too_short) == 0) {
        text += forest(result);
    }
    text += remarks(result);
    text.pop_back(); // print() and std::endl end the last line
    return text;
}

} // namespace gr::chowliu
