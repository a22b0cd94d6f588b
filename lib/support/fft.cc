// SPDX-License-Identifier: GPL-3.0-or-later
#include "support/fft.h"

#include <fftw3.h>
#include <gnuradio/fft/fft.h>
#include <volk/volk.h>

#include <algorithm>
#include <deque>
#include <limits>
#include <mutex>

namespace gr::chowliu {
namespace {

fftwf_complex* as_fftw(const cfloat* values)
{
    // Out-of-place complex transforms leave their input alone.
    return reinterpret_cast<fftwf_complex*>(const_cast<cfloat*>(values));
}

cfloat phasor(double cycles)
{
    return cfloat(std::polar(1.0, two_pi * (cycles - std::round(cycles))));
}

} // namespace

// FFTW's planner is global, so GNU Radio's lock on it must be held here too.
struct fft::plans {
    int length;
    fftwf_plan forward;
    fftwf_plan inverse;

    explicit plans(int points) : length(points)
    {
        const complex_buffer in(length);
        const complex_buffer out(length);
        const std::lock_guard lock(gr::fft::planner::mutex());
        // Were gr-fft first to call this, after a plan, it would wipe the user's wisdom.
        fftwf_init_threads();
        fftwf_plan_with_nthreads(1);
        const auto plan = [&](int sign) {
            return fftwf_plan_dft_1d(
                length, as_fftw(in.data()), as_fftw(out.data()), sign, FFTW_ESTIMATE);
        };
        forward = plan(FFTW_FORWARD);
        inverse = plan(FFTW_BACKWARD);
    }
    plans(const plans&) = delete;
    plans& operator=(const plans&) = delete;
    ~plans()
    {
        const std::lock_guard lock(gr::fft::planner::mutex());
        fftwf_destroy_plan(forward);
        fftwf_destroy_plan(inverse);
    }
};

fft::fft(int length)
{
    // Planning costs more than estimating a short record, so recent plans are kept. They
    // are never destroyed at exit, when the planner's lock may be gone.
    constexpr std::size_t kept_plans = 32;
    static auto& recent = *new std::deque<std::shared_ptr<const plans>>;
    static std::mutex mutex;

    const std::lock_guard lock(mutex);
    const auto found = std::find_if(recent.begin(), recent.end(), [&](const auto& kept) {
        return kept->length == length;
    });
    if (found != recent.end()) {
        d_plans = *found;
        return;
    }
    d_plans = recent.emplace_front(std::make_shared<const plans>(length));
    recent.resize(std::min(recent.size(), kept_plans));
}

void fft::forward(const cfloat* in, cfloat* out) const
{
    fftwf_execute_dft(d_plans->forward, as_fftw(in), as_fftw(out));
}

void fft::inverse(const cfloat* in, cfloat* out) const
{
    fftwf_execute_dft(d_plans->inverse, as_fftw(in), as_fftw(out));
}

int fft::quick_length(int least)
{
    // Past the first-level cache, strides of a power of two halve the speed.
    constexpr int longest_in_cache = 12288;
    const std::vector<int> odd_factors = least <= longest_in_cache
                                             ? std::vector{ 1, 3, 5 }
                                             : std::vector{ 75, 105, 125, 135, 175, 225 };
    int best = std::numeric_limits<int>::max();
    for (int length : odd_factors) {
        while (length < least) {
            length *= 2;
        }
        best = std::min(best, length);
    }
    return best;
}

void rotate(const cfloat* in, int count, double phase, double frequency, cfloat* out)
{
    // A float phasor strays by about 1e-7 a step, so it is set afresh for each run.
    constexpr int run = 1024;
    const cfloat step = phasor(frequency);
    for (int first = 0; first < count; first += run) {
        cfloat start = phasor(phase + frequency * first);
        const auto points = static_cast<unsigned>(std::min(run, count - first));
#if defined(VOLK_VERSION) && VOLK_VERSION >= 030100
        volk_32fc_s32fc_x2_rotator2_32fc(out + first, in + first, &step, &start, points);
#else
        volk_32fc_s32fc_x2_rotator_32fc(out + first, in + first, step, &start, points);
#endif
    }
}

} // namespace gr::chowliu
