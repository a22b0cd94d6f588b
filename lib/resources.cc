// SPDX-License-Identifier: GPL-3.0-or-later
#include "resources.h"

#include "conditioning/alignment.h"
#include "supervision/segment_length.h"
#include "support/refuse.h"

#include <sched.h>

#include <thread>

namespace gr::chowliu {
namespace {

constexpr double gibibyte = 1 << 30;
// The ring may grow to this to bridge delays and gaps.
constexpr double most_history_bytes = 4 * gibibyte;

int usable_cores()
{
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) {
        return CPU_COUNT(&allowed);
    }
#endif
    return static_cast<int>(std::thread::hardware_concurrency());
}

} // namespace

int thread_count(int channels, const settings& options)
{
    // With fewer inputs a thread's share of a block is done before another has heard.
    constexpr int channels_per_thread = 4;
    constexpr int most_threads = 8;
    return options.threads > 0 ? options.threads
                               : std::max(1,
                                          std::min({ channels / channels_per_thread,
                                                     usable_cores(),
                                                     most_threads }));
}

index_t reach(int channels, sample_kind kind)
{
    const double sample_bytes = sizeof(float) * (kind == sample_kind::complex ? 2 : 1);
    return std::min(max_delay,
                    static_cast<index_t>(most_history_bytes / sample_bytes / channels));
}

void check_size(int channels, sample_kind kind, const settings& options)
{
    options.validate(channels, kind);
    const segmentation cut(
        channels,
        { preferred_length(channels, options), kind == sample_kind::complex },
        options.method);
    if (const double needed = memory_needed(channels, cut, options.horizon) / gibibyte;
        needed > max_memory_gib) {
        refuse("{} channels at a segment_length of {} need {:.0f} GiB, but the limit is "
               "{} GiB; use shorter segments or fewer channels",
               channels,
               cut.grid.length,
               std::ceil(needed),
               max_memory_gib);
    }
    if (const index_t apart =
            offset_range(delayed_by(options.delays, channels), 0).size();
        apart > reach(channels, kind)) {
        refuse("delays lie {} samples apart, but the limit for {} channels is {}",
               apart,
               channels,
               reach(channels, kind));
    }
}

} // namespace gr::chowliu
