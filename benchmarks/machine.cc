// SPDX-License-Identifier: GPL-3.0-or-later
#include "machine.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "machine.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include <fftw3.h>
#include <volk/volk_alloc.hh>

HWY_BEFORE_NAMESPACE();
namespace gr::chowliu::benchmark::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class Vector, class... Sums>
HWY_INLINE Vector iterate(long steps, Vector factor, Sums... sums)
{
    for (long step = 0; step < steps; ++step) {
        ((sums = hn::MulAdd(factor, factor, sums)), ...);
    }
    ((factor = hn::Add(factor, sums)), ...);
    return factor;
}

//! Returns the operations done. Twelve independent sums hide the latency of each.
double multiply_add(long steps, volatile float* opaque)
{
    const hn::ScalableTag<float> d;
    const auto v = [&]() HWY_ATTR { return hn::Set(d, *opaque); };
    *opaque = hn::GetLane(
        iterate(steps, v(), v(), v(), v(), v(), v(), v(), v(), v(), v(), v(), v(), v()));
    return 2.0 * 12 * static_cast<double>(steps * hn::Lanes(d));
}

const char* name() { return hwy::TargetName(HWY_TARGET); }

} // namespace gr::chowliu::benchmark::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::chowliu::benchmark {

HWY_EXPORT(multiply_add);
HWY_EXPORT(name);

const char* target_name() { return HWY_DYNAMIC_DISPATCH(name)(); }

double peak_flops()
{
    constexpr long steps = 1 << 23;
    volatile float opaque = 0;
    double operations = 0;
    const double seconds = best_seconds(
        [&] { operations = HWY_DYNAMIC_DISPATCH(multiply_add)(steps, &opaque); });
    return operations / seconds;
}

double fft_rate(int length)
{
    const int transforms = (1 << 24) / length;
    volk::vector<float> input(2L * length);
    volk::vector<float> output(input.size());
    fftwf_plan plan = fftwf_plan_dft_1d(length,
                                        reinterpret_cast<fftwf_complex*>(input.data()),
                                        reinterpret_cast<fftwf_complex*>(output.data()),
                                        FFTW_FORWARD,
                                        FFTW_MEASURE);
    const double seconds = best_seconds([&] {
        for (int transform = 0; transform < transforms; ++transform) {
            fftwf_execute(plan);
        }
    });
    fftwf_destroy_plan(plan);
    return static_cast<double>(transforms) * length / seconds;
}

} // namespace gr::chowliu::benchmark
#endif
