// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/chowliu/sink_settings.h>
#include <gnuradio/chowliu/topology.h>

#include <fstream>
#include <string>

namespace gr::chowliu {

//! A JSON Lines file of reports.
class report_log
{
public:
    //! \throws std::invalid_argument if \p mode refuses what the file holds
    //! \throws std::system_error if it cannot be opened
    report_log(const std::string& path, log_mode mode);

    //! Adds a line, and flushes it. A later call may succeed after one that failed.
    //! \throws std::system_error
    void write(const topology& report);

private:
    void open(std::ios::openmode mode);

    std::string d_path;
    std::ofstream d_file;
};

} // namespace gr::chowliu
