// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/chowliu/settings.h>

#include <pybind11/pybind11.h>

#include <string>
#include <vector>

namespace gr::chowliu::python {

/*!
 * \brief \p base with the settings that \p keywords name replaced.
 *
 * None stands for a setting's default. Edges in require and forbid may name inputs by
 * label. Raises TypeError for an unknown name or a wrong type; ranges are left to
 * settings::validate(). The keywords named in \p callers are the caller's to read.
 */
settings settings_from(const pybind11::dict& keywords,
                       settings base = {},
                       const std::vector<std::string>& callers = {});

//! Raises an error that names \p keyword unless \p value is whole; 1e6 is.
std::int64_t whole_number(const char* keyword, pybind11::handle value);

//! Every setting under its name, in the form that settings_from() takes.
pybind11::dict to_dict(const settings& values);

//! The number of the input that \p name, a number or a label, stands for.
int channel_number(pybind11::handle name, const std::vector<std::string>& labels);

} // namespace gr::chowliu::python
