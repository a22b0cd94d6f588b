// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/chowliu/api.h>
#include <gnuradio/chowliu/report.h>
#include <gnuradio/chowliu/settings.h>

#include <cstdint>
#include <string>

namespace gr::chowliu {

//! What to do with a log file that already holds something.
enum class log_mode { refuse, append, overwrite };

CHOWLIU_API std::string to_string(log_mode value);
//! \throws std::invalid_argument unless \p name is "refuse", "append" or "overwrite"
CHOWLIU_API log_mode parse_log_mode(const std::string& name);

//! The estimator's settings, and how a sink reports. A sink follows changes by default.
struct CHOWLIU_API sink_settings : settings {
    sink_settings() { horizon = horizon_since_change; }

    detail_level detail = detail_level::spectra;
    std::int64_t report_every = 0;
    bool changes_only = false;
    std::string log_file;
    chowliu::log_mode log_mode = chowliu::log_mode::refuse;
    detail_level log_detail = detail_level::edges;

    //! The settings that a sink adds, in the manner of settings::for_each_field().
    template <class Visitor>
    static void for_each_sink_field(Visitor&& visit)
    {
        visit("detail",
              &sink_settings::detail,
              "what a message carries: edges, spectra or matrix");
        visit("report_every",
              &sink_settings::report_every,
              "samples between reports; 0 paces them by the clock");
        visit("changes_only",
              &sink_settings::changes_only,
              "leave out a report whose tree is that of the one before");
        visit("log_file",
              &sink_settings::log_file,
              "JSON Lines file that takes every report; none if empty");
        visit("log_mode",
              &sink_settings::log_mode,
              "if the log exists: refuse, append or overwrite");
        visit("log_detail",
              &sink_settings::log_detail,
              "what a line of the log carries: edges, spectra or matrix");
    }
};

} // namespace gr::chowliu
