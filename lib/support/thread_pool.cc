// SPDX-License-Identifier: GPL-3.0-or-later
#include "support/thread_pool.h"

#include <chrono>
#include <utility>

namespace gr::chowliu {
namespace {

// Longer than the serial work between two loops, and short against a radio's buffer.
constexpr std::chrono::microseconds spin_time{ 100 };

} // namespace

thread_pool::thread_pool(int threads) : d_shares(threads) {}

thread_pool::~thread_pool()
{
    {
        const std::lock_guard lock(d_mutex);
        d_closing = true;
        ++d_round;
    }
    d_wake.notify_all();
    for (std::thread& worker : d_workers) {
        worker.join();
    }
}

void thread_pool::for_each(int steps, const task& work)
{
    if (size() == 1 || steps <= 1) {
        for (int step = 0; step < steps; ++step) {
            work(step, 0);
        }
        return;
    }
    for (int thread = static_cast<int>(d_workers.size()) + 1; thread < size(); ++thread) {
        d_workers.emplace_back(&thread_pool::serve, this, thread);
    }

    d_work = &work;
    d_unfinished = steps;
    for (int thread = 0; thread < size(); ++thread) {
        d_shares[thread].end = steps * (thread + 1) / size();
        d_shares[thread].left = d_shares[thread].end - steps * thread / size();
    }
    ++d_round;
    if (d_sleepers > 0) {
        const std::lock_guard lock(d_mutex);
        d_wake.notify_all();
    }
    take_steps(0);
    while (d_unfinished > 0) {
        std::this_thread::yield();
    }
    if (d_error) {
        std::rethrow_exception(std::exchange(d_error, nullptr));
    }
}

void thread_pool::serve(int thread)
{
    for (unsigned seen = d_round; !d_closing; seen = d_round) {
        take_steps(thread);
        const auto deadline = std::chrono::steady_clock::now() + spin_time;
        while (d_round == seen && std::chrono::steady_clock::now() < deadline) {
            std::this_thread::yield();
        }
        if (d_round == seen) {
            std::unique_lock lock(d_mutex);
            ++d_sleepers;
            d_wake.wait(lock, [&] { return d_round != seen; });
            --d_sleepers;
        }
    }
}

void thread_pool::take_steps(int thread)
{
    for (int turn = 0; turn < size(); ++turn) {
        share& from = d_shares[(thread + turn) % size()];
        for (int left = from.left; left > 0; left = from.left) {
            if (!from.left.compare_exchange_weak(left, left - 1)) {
                continue;
            }
            try {
                (*d_work)(from.end - left, thread);
            } catch (...) {
                const std::lock_guard lock(d_mutex);
                d_error = std::current_exception();
            }
            --d_unfinished;
        }
    }
}

} // namespace gr::chowliu
