// SPDX-License-Identifier: GPL-3.0-or-later
#include "conditioning/sample_converter.h"

#include "support/order_statistics.h"

#include <volk/volk.h>

#include <cmath>
#include <cstring>
#include <type_traits>

namespace gr::chowliu {
namespace {

using input_map = sample_converter::input_map;

// Interleaved inputs are taken this many at a time, so that each cache line read is used
// whole while the lines being written stay in the cache.
constexpr int channels_per_task = 8;
// Fewer samples than this are copied sooner than another thread can be told.
constexpr index_t min_shared_samples = 1 << 15;

template <class Visit>
void with_scalar_type(scalar_type type, Visit visit)
{
    // clang-format off
    switch (type) {
    case scalar_type::int8: return visit(std::int8_t{});
    case scalar_type::uint8: return visit(std::uint8_t{});
    case scalar_type::int16: return visit(std::int16_t{});
    case scalar_type::uint16: return visit(std::uint16_t{});
    case scalar_type::int32: return visit(std::int32_t{});
    case scalar_type::uint32: return visit(std::uint32_t{});
    case scalar_type::int64: return visit(std::int64_t{});
    case scalar_type::uint64: return visit(std::uint64_t{});
    case scalar_type::float32: return visit(float{});
    case scalar_type::float64: return visit(double{});
    }
    // clang-format on
}

template <class T>
T load(const char* place)
{
    T value;
    std::memcpy(&value, place, sizeof(T));
    return value;
}

const char* address(const sample_view& view, int channel, index_t sample)
{
    return static_cast<const char*>(view.data) + channel * view.channel_stride +
           sample * view.sample_stride;
}

template <class T, int Width>
void convert_strided(const char* in,
                     std::ptrdiff_t stride,
                     index_t samples,
                     const input_map map,
                     float* __restrict out)
{
    const auto convert_each = [&](auto convert) {
        for (index_t n = 0; n < samples; ++n) {
            for (int part = 0; part < Width; ++part) {
                out[n * Width + part] =
                    convert(load<T>(in + n * stride + part * sizeof(T)), part);
            }
        }
    };
    if (map.is_plain()) {
        convert_each([](T value, int /*part*/) { return static_cast<float>(value); });
    } else {
        convert_each([&](T value, int part) {
            return static_cast<float>((static_cast<double>(value) - map.pedestal[part]) *
                                      map.scale);
        });
    }
}

template <class T, int Width>
void convert(const char* in,
             std::ptrdiff_t stride,
             index_t samples,
             const input_map& map,
             float* out)
{
    constexpr std::ptrdiff_t packed = Width * sizeof(T);
    const bool for_volk = map.is_plain() && stride == packed &&
                          reinterpret_cast<std::uintptr_t>(in) % sizeof(T) == 0;
    const auto count = static_cast<unsigned>(samples * Width);
    if (for_volk && std::is_same_v<T, float>) {
        std::memcpy(out, in, count * sizeof(float));
    } else if (for_volk && std::is_same_v<T, double>) {
        volk_64f_convert_32f(out, reinterpret_cast<const double*>(in), count);
    } else if (for_volk && std::is_same_v<T, std::int16_t>) {
        volk_16i_s32f_convert_32f(
            out, reinterpret_cast<const std::int16_t*>(in), 1, count);
    } else if (for_volk && std::is_same_v<T, std::int8_t>) {
        volk_8i_s32f_convert_32f(out, reinterpret_cast<const std::int8_t*>(in), 1, count);
    } else if (map.is_plain() && std::is_same_v<T, float>) {
#pragma GCC unroll 4
        for (index_t n = 0; n < samples; ++n) {
            std::memcpy(out + n * Width, in + n * stride, packed);
            __builtin_prefetch(in + (n + samples) * stride);
        }
    } else if (stride == packed) {
        convert_strided<T, Width>(in, packed, samples, map, out); // vectorises
    } else {
        convert_strided<T, Width>(in, stride, samples, map, out);
    }
}

// The samples of each input that settle its pedestal and its scale.
constexpr index_t opening_samples = 256;

input_map map_for(const std::vector<double>& opening, int width, bool may_remove_pedestal)
{
    // A signal this far below its pedestal would keep under 14 of float32's 24 bits.
    constexpr double buried = 1e-3;
    constexpr int safe_exponent = 64;
    input_map map;
    double size = 0;
    for (int part = 0; part < width; ++part) {
        std::vector<double> values;
        for (std::size_t n = part; n < opening.size(); n += width) {
            if (std::isfinite(opening[n])) {
                values.push_back(opening[n]);
            }
        }
        if (values.empty()) {
            continue;
        }
        const double middle = median(values);
        // A value that merely repeats may be a rail, or a filler.
        values.erase(std::remove(values.begin(), values.end(), middle), values.end());
        for (double& value : values) {
            value = std::abs(value - middle);
        }
        const double spread = values.empty() ? std::abs(middle) : median(values);
        size = std::max({ size, spread, std::abs(middle) });
        if (may_remove_pedestal && spread < buried * std::abs(middle)) {
            map.pedestal[part] = middle;
        }
    }
    if (std::isnormal(size) && std::abs(std::ilogb(size)) > safe_exponent) {
        map.scale = std::ldexp(1.0, -std::ilogb(size));
    }
    return map;
}

} // namespace

sample_converter::sample_converter(int channels, bool may_remove_pedestal)
    : d_may_remove_pedestal(may_remove_pedestal), d_maps(channels), d_openings(channels)
{
}

void sample_converter::adapt(const sample_view& view, history& target)
{
    const index_t before = target.position();
    const int width = target.width();
    // The opening is whole unless narrow samples or a gap came between.
    const bool is_open = before < opening_samples && target.oldest() == 0 &&
                         target.gaps().empty() &&
                         static_cast<index_t>(d_openings[0].size()) == before * width;
    bool is_wide = false;
    with_scalar_type(view.type, [&](auto scalar) {
        using T = decltype(scalar);
        is_wide = std::numeric_limits<T>::digits > std::numeric_limits<float>::digits;
        const index_t count =
            is_open && is_wide ? std::min(view.samples, opening_samples - before) : 0;
        for (int channel = 0; count > 0 && channel < target.channels(); ++channel) {
            for (index_t n = 0; n < count * width; ++n) {
                d_openings[channel].push_back(static_cast<double>(
                    load<T>(address(view, channel, n / width) + n % width * sizeof(T))));
            }
            d_maps[channel] = map_for(d_openings[channel], width, d_may_remove_pedestal);
        }
    });
    if (!is_open || !is_wide || before == 0) {
        return;
    }
    // What earlier pushes brought is converted again, as if all had come at once.
    target = { target.channels(), target.is_complex() };
    target.prepare(before);
    for (int channel = 0; channel < target.channels(); ++channel) {
        (width == 2 ? convert<double, 2>
                    : convert<double, 1>)(reinterpret_cast<const char*>(
                                              d_openings[channel].data()),
                                          width * std::ptrdiff_t{ sizeof(double) },
                                          before,
                                          d_maps[channel],
                                          target.write_position(channel));
    }
    target.commit(before);
}

std::vector<const float*> sample_converter::plain_rows(const sample_view& view) const
{
    // Most of a shorter push would have to be kept anyway.
    constexpr index_t fewest_samples = 1 << 16;
    const std::ptrdiff_t packed =
        view.kind == sample_kind::complex ? 2 * sizeof(float) : sizeof(float);
    if (view.samples < fewest_samples || view.type != scalar_type::float32 ||
        view.sample_stride != packed) {
        return {};
    }
    std::vector<const float*> rows;
    for (int channel = 0; channel < static_cast<int>(d_maps.size()); ++channel) {
        const char* row = address(view, channel, 0);
        if (!d_maps[channel].is_plain() ||
            reinterpret_cast<std::uintptr_t>(row) % sizeof(float) != 0) {
            return {};
        }
        rows.push_back(reinterpret_cast<const float*>(row));
    }
    return rows;
}

void sample_converter::append(const sample_view& view,
                              interval span,
                              history& target,
                              thread_pool& pool) const
{
    const int channels = target.channels();
    const bool interleaved = std::abs(view.channel_stride) < std::abs(view.sample_stride);
    while (span.size() > 0) {
        const index_t samples = target.prepare(span.size());
        const index_t run = interleaved ? 128 : samples;
        const int per_task = samples * channels < min_shared_samples ? channels
                             : interleaved                           ? channels_per_task
                                                                     : 1;
        pool.for_each(
            (channels + per_task - 1) / per_task, [&](int task, int /*thread*/) {
                with_scalar_type(view.type, [&](auto scalar) {
                    using T = decltype(scalar);
                    const auto convert_run =
                        target.is_complex() ? convert<T, 2> : convert<T, 1>;
                    for (index_t done = 0; done < samples; done += run) {
                        for (int channel = task * per_task;
                             channel < std::min(channels, (task + 1) * per_task);
                             ++channel) {
                            convert_run(address(view, channel, span.first + done),
                                        view.sample_stride,
                                        std::min(run, samples - done),
                                        d_maps[channel],
                                        target.write_position(channel) +
                                            done * target.width());
                        }
                    }
                });
            });
        target.commit(samples);
        span.first += samples;
    }
}

} // namespace gr::chowliu
