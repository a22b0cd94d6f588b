// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/sink_worker.h"

#include "support/refuse.h"

#include <gnuradio/thread/thread.h>

#include <algorithm>
#include <utility>

namespace gr::chowliu {

namespace {

using namespace std::chrono_literals;

// As often as a person can follow.
constexpr auto report_period = 200ms;
// Reports take a tenth of the time at most.
constexpr int rest_per_report = 9;
// The longest that a slow stream's samples wait for their batch to fill.
constexpr auto batch_patience = 20ms;

} // namespace

sink_worker::sink_worker(const port_layout& layout,
                         const sink_settings& settings,
                         reporter::publisher publish,
                         const gr::logger_ptr& logger)
    : d_logger(logger),
      d_channels(layout.channels),
      d_queue(layout),
      d_reporter(std::move(publish), logger),
      d_pace(layout.channels),
      d_estimator(layout.channels, layout.kind, settings)
{
    apply(settings);
    d_thread = std::thread([this] { run(); });
}

sink_worker::~sink_worker()
{
    d_queue.post([this] { d_quit = true; });
    d_thread.join();
}

template <class Task>
auto sink_worker::request(Task task) -> std::future<decltype(task())>
{
    auto job = std::make_shared<std::packaged_task<decltype(task())()>>(std::move(task));
    auto done = job->get_future();
    d_queue.post([job] { (*job)(); });
    return done;
}

void sink_worker::resume()
{
    const bool new_stream = std::exchange(d_finished, false);
    if (new_stream) {
        d_written = 0;
        d_tagged_rate = 0;
        d_overloaded_at = -1;
    }
    d_pace = source_pace(d_channels);
    d_reporter.resume();
    request([this, new_stream] {
        if (new_stream) {
            d_estimator.reset();
            d_unreported = false;
            read_out();
        }
        d_running = true;
        d_next_report = clock::now() + report_period;
    }).get();
}

void sink_worker::write(const gr_vector_const_void_star& ports,
                        std::int64_t first,
                        std::int64_t end,
                        const std::vector<placed_event>& events)
{
    for (const placed_event& placed : events) {
        d_tagged_rate = placed.event.sample_rate.value_or(d_tagged_rate);
        if (placed.event.time) {
            d_pace.note_time_tag();
        }
    }
    d_pace.add(end - first, std::max(d_given_rate.load(), d_tagged_rate), clock::now());
    d_written += end - first;
    if (d_queue.write(ports, first, end, events, d_pace.early_until()) &&
        d_pace.is_real_time()) {
        d_overloaded_at = d_written;
    }
}

void sink_worker::finish()
{
    d_finished = true;
    request([this] {
        d_running = false;
        d_estimator.finish();
        d_reporter.send(*read_out(), d_settings);
    }).get();
}

void sink_worker::pause()
{
    d_reporter.pause();
    request([this] {
        d_running = false;
        if (d_unread) {
            read_out();
        }
    }).get();
}

std::future<void> sink_worker::reset()
{
    return request([this] {
        d_estimator.restart();
        d_overloaded_at = -1;
        d_unreported = true;
        read_out();
    });
}

std::future<std::shared_ptr<const topology>> sink_worker::report()
{
    return request([this] {
        auto current = read_out();
        d_reporter.send(*current, d_settings);
        return current;
    });
}

std::future<void> sink_worker::configure(std::function<void(sink_settings&)> change)
{
    return request([this, change = std::move(change)] {
        sink_settings next = d_settings;
        change(next);
        apply(next);
        d_unreported = true;
    });
}

std::shared_ptr<const topology> sink_worker::result() const
{
    const std::lock_guard lock(d_mutex);
    return d_result;
}

sink_settings sink_worker::settings() const
{
    const std::lock_guard lock(d_mutex);
    return d_settings;
}

void sink_worker::run()
{
    gr::thread::set_thread_name(gr::thread::get_current_thread_id(), "chowliu");
    while (!d_quit) {
        if (std::unique_ptr<batch> next = d_queue.take(batch_patience)) {
            guarded([&] { digest(*next); });
            // Someone may be waiting for this, whatever became of the samples.
            if (next->task) {
                next->task();
            }
            d_queue.give_back(std::move(next));
        }
        guarded([this] { report_by_the_clock(); });
    }
}

void sink_worker::digest(const batch& next)
{
    std::int64_t first = 0;
    for (const placed_event& placed : next.events) {
        push(next, std::exchange(first, placed.sample), placed.sample);
        guarded([&] { d_estimator.note(placed.event); });
    }
    push(next, first, next.samples);
}

void sink_worker::push(const batch& next, std::int64_t first, std::int64_t end)
{
    const std::int64_t every = d_settings.report_every;
    while (first < end) {
        const std::int64_t count =
            every > 0 ? std::min(end - first, every - d_estimator.position() % every)
                      : end - first;
        d_estimator.push(d_queue.view(next, first, count));
        first += count;
        d_unread = d_unreported = true;
        if (every > 0 && d_estimator.position() % every == 0) {
            guarded([this] { d_reporter.send_due(*read_out(), d_settings); });
        }
    }
}

void sink_worker::report_by_the_clock()
{
    const clock::time_point start = clock::now();
    if (!d_running || !d_unreported || d_settings.report_every > 0 ||
        start < d_next_report) {
        return;
    }
    d_unreported = false;
    d_next_report = start + report_period;
    d_reporter.send_due(*read_out(), d_settings);
    const clock::time_point end = clock::now();
    d_next_report = std::max(d_next_report, end + rest_per_report * (end - start));
}

std::shared_ptr<const topology> sink_worker::read_out()
{
    auto current = std::make_shared<topology>(d_estimator.report());
    if (const std::int64_t sample = d_overloaded_at; sample >= 0) {
        current->flags[flag_code::overloaded].sample = sample;
    }
    d_unread = false;
    const std::lock_guard lock(d_mutex);
    d_result = current;
    return current;
}

void sink_worker::apply(const sink_settings& next)
{
    if (next.report_every < 0) {
        refuse("report_every is {}, but must be 0 or more", next.report_every);
    }
    // Before the log is opened, so that a bad setting costs no file its contents.
    next.validate(d_channels, d_estimator.kind());
    const bool new_log = next.log_file != d_settings.log_file;
    auto log = new_log && !next.log_file.empty()
                   ? std::make_unique<report_log>(next.log_file, next.log_mode)
                   : nullptr;
    d_estimator.configure(next);
    if (new_log) {
        d_reporter.set_log(std::move(log));
    }
    d_queue.limit_batches(next.report_every);
    d_given_rate = next.sample_rate;
    {
        const std::lock_guard lock(d_mutex);
        d_settings = next;
    }
    read_out();
}

void sink_worker::guarded(const std::function<void()>& step) const
{
    try {
        step();
    } catch (const std::exception& error) {
        d_logger->error("{}", error.what());
    }
}

} // namespace gr::chowliu
