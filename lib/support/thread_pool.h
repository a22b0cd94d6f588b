// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace gr::chowliu {

/*!
 * Runs the steps of a loop on several threads, the caller's among them.
 *
 * The loops last tens of microseconds, less than a sleeping thread takes to wake, so
 * workers spin briefly between them. Each thread starts on its own share of the steps,
 * which keeps a channel's data in one core's cache, and then takes what others have left.
 */
class thread_pool
{
public:
    using task = std::function<void(int step, int thread)>;

    explicit thread_pool(int threads);
    thread_pool(const thread_pool&) = delete;
    thread_pool& operator=(const thread_pool&) = delete;
    ~thread_pool();

    int size() const { return static_cast<int>(d_shares.size()); }

    //! Returns when all steps are done, and rethrows an exception from any of them.
    void for_each(int steps, const task& work);

private:
    struct alignas(64) share {
        std::atomic<int> left{ 0 };
        int end = 0;
    };

    void serve(int thread);
    void take_steps(int thread);

    std::vector<share> d_shares;
    std::vector<std::thread> d_workers;
    const task* d_work = nullptr;
    std::exception_ptr d_error;
    alignas(64) std::atomic<int> d_unfinished{ 0 };
    alignas(64) std::atomic<unsigned> d_round{ 0 };
    std::atomic<int> d_sleepers{ 0 };
    std::atomic<bool> d_closing{ false };
    std::mutex d_mutex;
    std::condition_variable d_wake;
};

} // namespace gr::chowliu
