// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "blocks/report_log.h"

#include <gnuradio/chowliu/sink_settings.h>
#include <gnuradio/chowliu/topology.h>
#include <gnuradio/logger.h>
#include <pmt/pmt.h>

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

namespace gr::chowliu {

//! Sends reports to the message port and the log. Only pause() and resume() may be called
//! from other threads.
class reporter
{
public:
    using publisher = std::function<void(const pmt::pmt_t&)>;

    reporter(publisher publish, gr::logger_ptr logger);

    void set_log(std::unique_ptr<report_log> log);

    //! A report that fell due. While paused, its message waits for resume().
    void send_due(const topology& report, const sink_settings& settings);
    //! A report that was asked for, or is final. While paused, only the log gets it.
    void send(const topology& report, const sink_settings& settings);

    //! A stopped flowgraph may be rewiring or destroying the port's subscribers.
    void pause();
    void resume();

private:
    void deliver(const topology& report, const sink_settings& settings, bool can_wait);

    const publisher d_publish;
    const gr::logger_ptr d_logger;
    std::unique_ptr<report_log> d_log;
    bool d_log_failing = false;
    std::optional<topology> d_last;

    std::mutex d_mutex;
    bool d_paused = true;
    std::vector<pmt::pmt_t> d_waiting;
};

} // namespace gr::chowliu
