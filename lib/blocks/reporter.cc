// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/reporter.h"

#include <gnuradio/chowliu/message.h>

#include <algorithm>
#include <system_error>
#include <utility>

namespace gr::chowliu {

namespace {

bool same_tree(const topology& one, const topology& other)
{
    const auto same_edge = [](const edge& x, const edge& y) {
        return x.a == y.a && x.b == y.b && x.source == y.source;
    };
    return one.latent == other.latent && std::equal(one.edges.begin(),
                                                    one.edges.end(),
                                                    other.edges.begin(),
                                                    other.edges.end(),
                                                    same_edge);
}

} // namespace

reporter::reporter(publisher publish, gr::logger_ptr logger)
    : d_publish(std::move(publish)), d_logger(std::move(logger))
{
}

void reporter::set_log(std::unique_ptr<report_log> log)
{
    d_log = std::move(log);
    d_log_failing = false;
}

void reporter::send_due(const topology& report, const sink_settings& settings)
{
    if (!settings.changes_only || !d_last || !same_tree(*d_last, report)) {
        deliver(report, settings, true);
    }
}

void reporter::send(const topology& report, const sink_settings& settings)
{
    deliver(report, settings, false);
}

void reporter::deliver(const topology& report,
                       const sink_settings& settings,
                       bool can_wait)
{
    // The log comes first, so that whoever gets a message finds it there.
    if (d_log) {
        try {
            d_log->write(trimmed(report, settings.log_detail));
            d_log_failing = false;
        } catch (const std::system_error& error) {
            if (!std::exchange(d_log_failing, true)) {
                d_logger->error("{}", error.what());
            }
        }
    }

    const pmt::pmt_t message = encode(trimmed(report, settings.detail));
    const std::lock_guard lock(d_mutex);
    if (!d_paused) {
        d_publish(message);
    } else if (can_wait) {
        d_waiting.push_back(message);
    } else {
        return;
    }
    d_last =
        report.final ? std::nullopt : std::optional(trimmed(report, detail_level::edges));
}

void reporter::pause()
{
    const std::lock_guard lock(d_mutex);
    d_paused = true;
}

void reporter::resume()
{
    const std::lock_guard lock(d_mutex);
    d_paused = false;
    for (const pmt::pmt_t& message : std::exchange(d_waiting, {})) {
        d_publish(message);
    }
}

} // namespace gr::chowliu
