// SPDX-License-Identifier: GPL-3.0-or-later
#include "report/wording.h"

#include <gnuradio/chowliu/report.h>

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

namespace gr::chowliu {

namespace {

// A sentence stays readable; the flag itself lists everything.
constexpr std::size_t most_listed = 8;

struct flag_text {
    flag_code code;
    const char* name;
    const char* message; //!< with the placeholders that flag_message() fills
};

constexpr std::array flag_texts{
    flag_text{ flag_code::too_short,
               "too_short",
               "Too few samples for a tree so far. Wait until there are {samples}." },
    flag_text{ flag_code::dead_channel,
               "dead_channel",
               "No signal on {inputs}{since}: a constant input is left out of the tree. "
               "Check the cable, the gain and the source." },
    flag_text{ flag_code::revived,
               "revived",
               "The signal on {inputs} came back{at}, so its links rest on fewer "
               "samples. Check for a loose connection." },
    flag_text{ flag_code::duplicate,
               "duplicate",
               "The same signal is on {inputs}, so the tree cannot tell them apart. "
               "Check whether one source is connected twice." },
    flag_text{ flag_code::non_finite,
               "non_finite",
               "NaN or infinity on {inputs} was left out{last_at}. Unless these are "
               "known gaps, check what feeds the input." },
    flag_text{ flag_code::lines,
               "lines",
               "Tones at {frequencies} are shared by {inputs}. They count as links only "
               "with keep_lines; set it if they are your probe signal." },
    flag_text{ flag_code::average_reference,
               "average_reference",
               "The inputs sum to zero, as after subtracting their average, so their "
               "common part was restored. Prefer the unreferenced signals if you have "
               "them." },
    flag_text{ flag_code::not_a_tree,
               "not_a_tree",
               "No tree explains how {inputs} depend on each other, so the edges among "
               "them only approximate it. Look for a loop, crosstalk or a source that "
               "is not recorded." },
    flag_text{ flag_code::hidden_nodes,
               "hidden_nodes",
               "The inputs form no tree by themselves, but do with {hidden_nodes}, such "
               "as a transmitter or a splitter; no loop is needed. Use the tree with "
               "hidden nodes (latent)." },
    flag_text{ flag_code::common_sources,
               "common_sources",
               "{count} separate sources reach {inputs}, which no tree describes. "
               "{separation}" },
    flag_text{
        flag_code::clipped,
        "clipped",
        "The samples of {inputs} keep reaching one limit. Clipping adds noise that no "
        "other input receives, which can look like a hidden node. Lower the gain." },
    flag_text{ flag_code::two_inputs,
               "two_inputs",
               "With only {inputs} linked, an arrow cannot be told from a common source "
               "that reaches one first. Record a third point to decide." },
    flag_text{ flag_code::changed,
               "changed",
               "The network changed{at}, and what came before was dropped. If you moved "
               "nothing, check the connections of {inputs}." },
    flag_text{ flag_code::mixed,
               "mixed",
               "The network changed{at}, and the result blends both sides of that. Set "
               "horizon to 0 for the present network, or study each stretch alone." },
    flag_text{ flag_code::realigned,
               "realigned",
               "A slip in time on {inputs}{at} was found and corrected. If it recurs, "
               "look for a source that drops samples." },
    flag_text{ flag_code::silent,
               "silent",
               "The links of {inputs} have been quiet at both ends{since}, so they rest "
               "on older samples. Send a signal through them to confirm the tree." },
    flag_text{ flag_code::overflow,
               "overflow",
               "Time tags show {samples} lost on {inputs}{last_at}; the damaged segments "
               "were skipped. If it recurs, lower the sample rate or the load." },
    flag_text{ flag_code::retuned,
               "retuned",
               "The frequency or the sample rate changed{at}, and what came before was "
               "dropped. Allow time for the tree to form again." },
    flag_text{ flag_code::out_of_reach,
               "out_of_reach",
               "The offset of {inputs} is {samples}, past the {limit} that can be "
               "corrected, so links may be missing. Restart the receivers together." },
    flag_text{ flag_code::overloaded,
               "overloaded",
               "The sink could not keep up with its inputs{last_at}, and a radio may "
               "overflow. Lower the sample rate or the number of inputs, or allow more "
               "threads." },
};

const flag_text& text_of(flag_code code)
{
    const auto* text = std::find_if(flag_texts.begin(),
                                    flag_texts.end(),
                                    [&](const flag_text& t) { return t.code == code; });
    if (text == flag_texts.end()) {
        throw std::invalid_argument("there is no such flag");
    }
    return *text;
}

std::string inputs(const topology& result, const flag& raised)
{
    if (raised.channels.empty()) {
        return "the inputs";
    }
    return (raised.channels.size() == 1 ? "input " : "inputs ") +
           wording::listed(wording::names(result, raised.channels), most_listed);
}

std::string frequencies(const topology& result, const flag& raised)
{
    std::vector<std::string> all;
    all.reserve(raised.values.size());
    for (const double value : raised.values) {
        all.push_back(wording::frequency(value, result.sample_rate));
    }
    return wording::listed(all, most_listed);
}

std::string separation(const topology& result)
{
    if (result.source_bands.empty()) {
        return "No frequency range separates them; record while one is active.";
    }
    std::vector<std::string> ranges;
    ranges.reserve(result.source_bands.size());
    for (const auto& [low, high] : result.source_bands) {
        ranges.push_back(wording::frequency(low, result.sample_rate) + " to " +
                         wording::frequency(high, result.sample_rate));
    }
    return "Set bands to a range in which one is alone: " +
           wording::listed(ranges, most_listed) + ".";
}

} // namespace

std::string to_string(flag_code code) { return text_of(code).name; }

flag_code parse_flag_code(const std::string& name)
{
    for (const flag_text& text : flag_texts) {
        if (name == text.name) {
            return text.code;
        }
    }
    throw std::invalid_argument("this release has no flag named \"" + name + "\"");
}

std::string flag_message(const topology& result, flag_code code)
{
    const auto found = result.flags.find(code);
    if (found == result.flags.end()) {
        throw std::invalid_argument("the flag " + to_string(code) + " is not raised");
    }
    const flag& raised = found->second;
    const auto where = [&](const char* preposition) {
        return raised.sample ? fmt::format("{} sample {}",
                                           preposition,
                                           wording::grouped(*raised.sample))
                             : "";
    };
    const auto value = [&](std::size_t index) -> std::int64_t {
        return index < raised.values.size() ? std::llround(raised.values[index]) : 0;
    };
    return fmt::format(
        fmt::runtime(text_of(code).message),
        fmt::arg("inputs", inputs(result, raised)),
        fmt::arg("at", where(" at")),
        fmt::arg("last_at", where(", last at")),
        fmt::arg("since", where(" since")),
        fmt::arg("count", wording::grouped(value(0))),
        fmt::arg("samples", wording::span(value(0), result.sample_rate)),
        fmt::arg("limit", wording::grouped(value(1))),
        fmt::arg("hidden_nodes", wording::counted(value(0), "unrecorded node")),
        fmt::arg("frequencies", frequencies(result, raised)),
        fmt::arg("separation", separation(result)));
}

} // namespace gr::chowliu
