// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "report/topology_json.h"

#include <pmt/pmt.h>

namespace gr::chowliu {

//! Objects become dicts, arrays of numbers s32 or f64 vectors, other arrays vectors, and
//! null PMT_NIL. pmt.to_python converts all of these.
pmt::pmt_t to_pmt(const document& value);

//! The inverse, which also reads tuples, lists, pairs and f32 vectors as arrays. An empty
//! dict is null, since PMT cannot tell the two apart.
//! \throws std::invalid_argument for what JSON cannot hold
document from_pmt(const pmt::pmt_t& value);

} // namespace gr::chowliu
