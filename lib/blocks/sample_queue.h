// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "blocks/port_layout.h"
#include "blocks/radio_tags.h"
#include "support/aligned_buffer.h"

#include <gnuradio/chowliu/estimator.h>
#include <gnuradio/types.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace gr::chowliu {

//! Samples of all channels, the events among them, and what to do after them.
struct batch {
    aligned_buffer<std::byte> bytes;
    std::int64_t samples = 0;
    std::vector<placed_event> events; //!< in order, counted from the batch's start
    std::function<void()> task;
};

//! Carries samples, events and tasks, in order, from any thread to one reader.
class sample_queue
{
public:
    explicit sample_queue(const port_layout& layout);

    /*!
     * \brief Copies samples from \p first to before \p end, waiting for room if need be.
     * \param events in order, counted as \p first is
     * \param early_until before then, waits rather than let the queue outgrow the cache
     * \return whether the queue was full
     */
    bool write(const gr_vector_const_void_star& ports,
               std::int64_t first,
               std::int64_t end,
               const std::vector<placed_event>& events,
               std::chrono::steady_clock::time_point early_until);

    //! Has \p task follow the samples written so far.
    void post(std::function<void()> task);

    //! Ends each batch by \p samples, which bounds the reports that can fall due in the
    //! queue; 0 lifts the limit.
    void limit_batches(std::int64_t samples);

    //! The next batch, or after \p patience what there is of one, which may be nothing.
    std::unique_ptr<batch> take(std::chrono::milliseconds patience);
    sample_view view(const batch& source, std::int64_t first, std::int64_t samples) const;
    void give_back(std::unique_ptr<batch> used);

private:
    //! \return whether the queue was full
    bool open_batch(std::chrono::steady_clock::time_point early_until = {});
    void close_batch();

    const port_layout d_layout;
    const std::int64_t d_capacity; //!< samples of each channel in a batch
    const std::size_t d_port_bytes;
    const std::size_t d_max_batches;
    std::atomic<std::int64_t> d_limit;

    //! Apart from d_mutex, so that copying never holds the reader up.
    std::mutex d_writing;
    std::unique_ptr<batch> d_open;

    std::mutex d_mutex;
    std::condition_variable d_has_ready;
    std::condition_variable d_has_room;
    std::deque<std::unique_ptr<batch>> d_ready;
    std::vector<std::unique_ptr<batch>> d_free; //!< a stack: its top is still in cache
    std::size_t d_in_use = 0;
};

} // namespace gr::chowliu
