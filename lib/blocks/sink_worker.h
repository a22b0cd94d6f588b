// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "blocks/port_layout.h"
#include "blocks/reporter.h"
#include "blocks/sample_queue.h"
#include "blocks/source_pace.h"

#include <gnuradio/chowliu/estimator.h>
#include <gnuradio/chowliu/sink_settings.h>

#include <atomic>
#include <chrono>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <thread>

namespace gr::chowliu {

/*!
 * \brief The thread that owns a sink's estimator, and decides when to read it out.
 *
 * Requests queue up behind the samples. Their futures tell when they are done, and need
 * not be kept.
 */
class sink_worker
{
public:
    sink_worker(const port_layout& layout,
                const sink_settings& settings,
                reporter::publisher publish,
                const gr::logger_ptr& logger);
    ~sink_worker();
    sink_worker(const sink_worker&) = delete;
    sink_worker& operator=(const sink_worker&) = delete;

    // For the block's thread.
    //! Carries on, or after finish() starts a new stream from sample 0.
    void resume();
    //! Queues samples and events, as sample_queue::write() takes them.
    void write(const gr_vector_const_void_star& ports,
               std::int64_t first,
               std::int64_t end,
               const std::vector<placed_event>& events);
    //! Returns once the final report is published.
    void finish();
    //! Returns once result() covers every sample. Publishes nothing until resume().
    void pause();

    // For any thread.
    std::future<void> reset();
    std::future<std::shared_ptr<const topology>> report();
    std::future<void> configure(std::function<void(sink_settings&)> change);
    std::shared_ptr<const topology> result() const;
    sink_settings settings() const;

private:
    using clock = std::chrono::steady_clock;

    template <class Task>
    auto request(Task task) -> std::future<decltype(task())>;

    // For the worker's thread.
    void run();
    void digest(const batch& next);
    void push(const batch& next, std::int64_t first, std::int64_t end);
    void report_by_the_clock();
    std::shared_ptr<const topology> read_out();
    void apply(const sink_settings& next);
    void guarded(const std::function<void()>& step) const;

    const gr::logger_ptr d_logger;
    const int d_channels;
    sample_queue d_queue;
    reporter d_reporter;

    // The block's thread's own.
    source_pace d_pace;
    double d_tagged_rate = 0;
    std::int64_t d_written = 0;
    bool d_finished = false;

    // The worker's own.
    estimator d_estimator;
    bool d_running = false;
    bool d_quit = false;
    bool d_unreported = false; //!< something has happened since the last report
    bool d_unread = false;     //!< samples have come since the last readout
    clock::time_point d_next_report;

    // Shared. The worker alone writes what d_mutex guards, so it reads that freely.
    std::atomic<double> d_given_rate{ 0 };
    std::atomic<std::int64_t> d_overloaded_at{ -1 };
    mutable std::mutex d_mutex;
    sink_settings d_settings;
    std::shared_ptr<const topology> d_result;

    std::thread d_thread;
};

} // namespace gr::chowliu
