// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace gr::chowliu {

//! What a result can point out. An event stays raised until a reset.
enum class flag_code {
    too_short,    //!< too few samples for a tree so far; values: the samples needed
    dead_channel, //!< constant inputs; sample: when the last one died, if it ever lived
    revived,      //!< event: a dead input came back
    duplicate,    //!< inputs that are copies of each other
    non_finite,   //!< event: NaN or infinity was left out
    lines,        //!< tones that inputs share; values: their frequencies
    average_reference, //!< the inputs sum to zero; their common part was restored
    not_a_tree,        //!< these inputs depend on each other in a way that no tree does
    hidden_nodes,      //!< unrecorded nodes explain not_a_tree; values: how many
    common_sources,    //!< several sources reach the same inputs; values: how many
    clipped,           //!< inputs at their rails, which may be the cause of not_a_tree
    two_inputs,        //!< an arrow between a lone pair may be a common source
    changed,           //!< event: the network changed, and the past was dropped
    mixed,             //!< the result covers samples from both sides of a change
    realigned,         //!< event: inputs slipped, and were brought back in step
    silent,            //!< links are quiet at both ends; sample: when last heard
    overflow,          //!< event: time tags showed lost samples; values: how many
    retuned,           //!< event: the frequency or rate changed, and the past was dropped
    out_of_reach,      //!< event: inputs are too far apart; values: offset and limit
    overloaded,        //!< event: the sink could not keep up with its inputs
};

struct flag {
    std::vector<int> channels;          //!< the inputs concerned, ascending
    std::optional<std::int64_t> sample; //!< where in the stream it last happened
    std::vector<double> values;         //!< see flag_code
};

using flag_map = std::map<flag_code, flag>;

} // namespace gr::chowliu
