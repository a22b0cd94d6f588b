// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/chowliu/topology.h>

#include <nlohmann/json.hpp>

namespace gr::chowliu {

//! Keeps the order of keys, so that a printed report reads from its summary down.
using document = nlohmann::ordered_json;

/*!
 * \brief Every field of \p result under its name, and "schema". Codes and numbers only.
 *
 * An empty optional is null. Arrays of real numbers are flat: "mi" row by row, and
 * "coherency" as real and imaginary parts in turn. "flags" is an object keyed by code.
 * The only strings are the labels and the method.
 */
document to_document(const topology& result);

/*!
 * \brief The inverse of to_document().
 *
 * Unknown keys are ignored, a missing key keeps its default, and null may stand for an
 * empty array or object.
 * \throws std::invalid_argument if a field is malformed, or the schema is newer
 */
topology from_document(const document& fields);

} // namespace gr::chowliu
