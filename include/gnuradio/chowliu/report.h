// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/chowliu/api.h>
#include <gnuradio/chowliu/flags.h>
#include <gnuradio/chowliu/topology.h>

#include <string>

namespace gr::chowliu {

//! Of JSON reports and of messages. It grows when a field changes its meaning or goes.
constexpr int schema_version = 1;

//! Below this confidence, an edge is shown as in doubt.
constexpr double sure_confidence = 0.95;

//! How much of a result a message or a file carries. Each level includes the one before.
enum class detail_level {
    edges,   //!< the forest, its confidence and the flags
    spectra, //!< each edge's spectra, and its rival's partial coherence
    matrix,  //!< the MI rate of every pair
};

CHOWLIU_API std::string to_string(detail_level value);
//! \throws std::invalid_argument unless \p name is "edges", "spectra" or "matrix"
CHOWLIU_API detail_level parse_detail(const std::string& name);

//! \p result without what lies beyond \p detail.
CHOWLIU_API topology trimmed(const topology& result, detail_level detail);

//! The enumerator's name, such as "dead_channel".
CHOWLIU_API std::string to_string(flag_code code);
//! \throws std::invalid_argument if no flag has this name
CHOWLIU_API flag_code parse_flag_code(const std::string& name);

//! What was seen and what to do about it, naming inputs by their labels.
//! \throws std::invalid_argument if \p result has not raised the flag
CHOWLIU_API std::string flag_message(const topology& result, flag_code code);

//! An input's label, or "hidden 1", "hidden 2", ... for the nodes that follow the inputs.
CHOWLIU_API std::string node_name(const topology& result, int node);

//! All that \p result holds, with each flag's message; on one line if \p indent < 0.
CHOWLIU_API std::string to_json(const topology& result, int indent = -1);
//! \throws std::invalid_argument if \p text is no report, or one of a newer schema
CHOWLIU_API topology from_json(const std::string& text);

//! A summary for people. It is safe to print whatever the labels hold.
CHOWLIU_API std::string to_table(const topology& result);

//! A Graphviz graph: the forest with hidden nodes if there are any, else the edges.
CHOWLIU_API std::string to_dot(const topology& result);

//! UTF-8 \p text with its control characters spelt out, so that no terminal obeys them.
CHOWLIU_API std::string printable(const std::string& text);

} // namespace gr::chowliu
