// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/sample_queue.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace gr::chowliu {

namespace {

// Bridges a third of a second at 100 million complex samples a second. Memory is taken
// only as the queue grows.
constexpr std::size_t max_queue_bytes = std::size_t{ 256 } << 20;
// Fits a second-level cache, and makes waking the reader a small part of the work.
constexpr std::size_t batch_bytes = std::size_t{ 512 } << 10;
// Enough to keep the reader busy, and few enough to stay in the last-level cache.
constexpr std::size_t cached_batches = 8;
// With very many channels, shorter rows would cost the estimator more than the cache.
constexpr std::int64_t min_batch_samples = 512;
// Rows start on cache lines, and not a power of two apart, where they would share sets.
constexpr std::size_t cache_line = 64;

std::int64_t batch_capacity(const port_layout& layout)
{
    const auto fitting = static_cast<std::int64_t>(
        batch_bytes / (layout.sample_bytes() * layout.channels));
    return std::max(fitting - fitting % min_batch_samples, min_batch_samples);
}

} // namespace

sample_queue::sample_queue(const port_layout& layout)
    : d_layout(layout),
      d_capacity(batch_capacity(layout)),
      d_port_bytes(d_capacity * layout.step_bytes() + cache_line),
      d_max_batches(max_queue_bytes / (d_port_bytes * layout.ports())),
      d_limit(d_capacity)
{
}

bool sample_queue::write(const gr_vector_const_void_star& ports,
                         std::int64_t first,
                         std::int64_t end,
                         const std::vector<placed_event>& events,
                         std::chrono::steady_clock::time_point early_until)
{
    const std::size_t step = d_layout.step_bytes();
    const std::int64_t limit = d_limit;
    auto event = events.begin();
    bool was_full = false;

    const std::lock_guard writing(d_writing);
    while (first < end) {
        was_full = open_batch(early_until) || was_full;
        batch& open = *d_open;
        const auto count = std::clamp<std::int64_t>(limit - open.samples, 0, end - first);
        for (std::size_t port = 0; port < ports.size(); ++port) {
            std::memcpy(&open.bytes[port * d_port_bytes + open.samples * step],
                        static_cast<const std::byte*>(ports[port]) + first * step,
                        count * step);
        }
        for (; event != events.end() && event->sample < first + count; ++event) {
            open.events.push_back({ open.samples + event->sample - first, event->event });
        }
        open.samples += count;
        first += count;
        if (open.samples >= limit) {
            close_batch();
        }
    }
    return was_full;
}

void sample_queue::post(std::function<void()> task)
{
    const std::lock_guard writing(d_writing);
    open_batch();
    d_open->task = std::move(task);
    close_batch();
}

void sample_queue::limit_batches(std::int64_t samples)
{
    d_limit = samples > 0 ? std::min(samples, d_capacity) : d_capacity;
}

bool sample_queue::open_batch(std::chrono::steady_clock::time_point early_until)
{
    if (d_open) {
        return false;
    }
    std::unique_lock lock(d_mutex);
    d_has_room.wait_until(
        lock, early_until, [this] { return d_in_use < cached_batches; });
    const bool full = d_in_use == d_max_batches;
    d_has_room.wait(lock, [this] { return d_in_use < d_max_batches; });
    if (d_free.empty()) {
        auto fresh = std::make_unique<batch>();
        fresh->bytes.resize(d_port_bytes * d_layout.ports());
        d_open = std::move(fresh);
    } else {
        d_open = std::move(d_free.back());
        d_free.pop_back();
    }
    ++d_in_use;
    return full;
}

void sample_queue::close_batch()
{
    {
        const std::lock_guard lock(d_mutex);
        d_ready.push_back(std::move(d_open));
    }
    d_has_ready.notify_one();
}

std::unique_ptr<batch> sample_queue::take(std::chrono::milliseconds patience)
{
    std::unique_lock lock(d_mutex);
    if (!d_has_ready.wait_for(lock, patience, [this] { return !d_ready.empty(); })) {
        const std::unique_lock writing(d_writing, std::try_to_lock);
        return writing ? std::move(d_open) : nullptr;
    }
    std::unique_ptr<batch> next = std::move(d_ready.front());
    d_ready.pop_front();
    return next;
}

sample_view
sample_queue::view(const batch& source, std::int64_t first, std::int64_t samples) const
{
    sample_view result;
    result.data = &source.bytes[first * d_layout.step_bytes()];
    result.kind = d_layout.kind;
    result.samples = samples;
    result.channel_stride = static_cast<std::ptrdiff_t>(
        d_layout.interleaved ? d_layout.sample_bytes() : d_port_bytes);
    result.sample_stride = static_cast<std::ptrdiff_t>(d_layout.step_bytes());
    return result;
}

void sample_queue::give_back(std::unique_ptr<batch> used)
{
    used->samples = 0;
    used->events.clear();
    used->task = nullptr;
    {
        const std::lock_guard lock(d_mutex);
        d_free.push_back(std::move(used));
        --d_in_use;
    }
    d_has_room.notify_one();
}

} // namespace gr::chowliu
