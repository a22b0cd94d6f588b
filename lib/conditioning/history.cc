// SPDX-License-Identifier: GPL-3.0-or-later
#include "conditioning/history.h"

#include <cmath>

namespace gr::chowliu {
namespace {

// The warm-up and two blocks beyond it, so that most streams never grow the ring.
constexpr index_t initial_capacity = 34000;

} // namespace

history::history(int channels, bool is_complex)
    : d_width(is_complex ? 2 : 1),
      d_ends(channels, 0),
      d_onsets(channels, never),
      d_first_values(static_cast<std::size_t>(channels) * d_width, std::nanf(""))
{
}

index_t history::end() const { return *std::min_element(d_ends.begin(), d_ends.end()); }

void history::reserve(index_t more)
{
    const index_t needed =
        *std::max_element(d_ends.begin(), d_ends.end()) + more - d_oldest;
    if (needed <= d_capacity && d_capacity > 0) {
        return;
    }
    history grown;
    grown.d_width = d_width;
    // An odd number of cache lines keeps the inputs out of each other's cache sets.
    grown.d_capacity = std::max(needed + needed / 2, initial_capacity) / 32 * 32 + 48;
    grown.d_ring.resize(grown.d_capacity * d_width * channels());
    const bool holds_samples = d_capacity > 0 || !d_borrowed.empty();
    for (int channel = 0; holds_samples && channel < channels(); ++channel) {
        grown.copy_from(*this, channel, { d_oldest, d_ends[channel] });
    }
    d_capacity = grown.d_capacity;
    d_ring = std::move(grown.d_ring);
}

void history::copy_from(const history& source, int channel, const interval& span)
{
    for_each_piece(span, [&](index_t first, index_t count) {
        float* target = at(channel, first);
        const float* values = source.read(channel, { first, first + count }, target);
        if (values != target) {
            std::copy_n(values, count * d_width, target);
        }
    });
}

void history::borrow(std::vector<const float*> rows)
{
    d_borrowed_from = d_ends;
    d_borrowed = std::move(rows);
}

void history::keep_borrowed()
{
    const index_t capacity = d_capacity;
    reserve(0);
    for (int channel = 0; channel < channels() && d_capacity == capacity; ++channel) {
        copy_from(*this,
                  channel,
                  { std::max(d_oldest, d_borrowed_from[channel]), d_ends[channel] });
    }
    d_borrowed.clear();
}

index_t history::prepare(index_t samples)
{
    reserve(samples);
    for (const index_t end : d_ends) {
        samples = std::min(samples, d_capacity - end % d_capacity);
    }
    return samples;
}

void history::commit(index_t samples)
{
    for (int channel = 0; channel < channels(); ++channel) {
        if (d_onsets[channel] == never) {
            find_onset(channel, samples);
        }
        d_ends[channel] += samples;
    }
    d_position += samples;
}

void history::find_onset(int channel, index_t samples)
{
    const float* values =
        read(channel, { d_ends[channel], d_ends[channel] + samples }, nullptr);
    for (index_t n = 0; n < samples * d_width; ++n) {
        float& first = d_first_values[channel * d_width + n % d_width];
        if (!std::isfinite(first)) {
            first = values[n];
        } else if (values[n] != first && std::isfinite(values[n])) {
            d_onsets[channel] = d_ends[channel] + n / d_width;
            return;
        }
    }
}

void history::add_gap(const std::vector<index_t>& lost)
{
    const index_t shared = *std::min_element(lost.begin(), lost.end());
    reserve(*std::max_element(lost.begin(), lost.end()) - shared);
    for (int channel = 0; channel < channels(); ++channel) {
        const interval gap{ d_ends[channel], d_ends[channel] + lost[channel] - shared };
        for_each_piece(gap, [&](index_t first, index_t count) {
            std::fill_n(at(channel, first), count * d_width, std::nanf(""));
        });
        d_ends[channel] = gap.end;
        const bool known = !d_gaps.empty() && d_gaps.back().first == gap.first &&
                           d_gaps.back().end == gap.end;
        if (lost[channel] > 0 && !known) {
            d_gaps.push_back(gap);
        }
    }
}

void history::release(index_t before)
{
    d_oldest = std::clamp(before, d_oldest, end());
    const auto is_past = [&](const interval& gap) { return gap.end < d_oldest; };
    d_gaps.erase(std::remove_if(d_gaps.begin(), d_gaps.end(), is_past), d_gaps.end());
}

const float* history::place_of(int channel, index_t index) const
{
    return !d_borrowed.empty() && index >= d_borrowed_from[channel]
               ? d_borrowed[channel] + (index - d_borrowed_from[channel]) * d_width
               : &d_ring[offset(channel, std::max(index, d_oldest))];
}

const float* history::read(int channel, const interval& span, float* spare) const
{
    interval own = span;
    if (!d_borrowed.empty() && span.end > d_borrowed_from[channel]) {
        own.end = d_borrowed_from[channel];
        if (span.first >= own.end) {
            return place_of(channel, span.first);
        }
        std::copy_n(d_borrowed[channel],
                    (span.end - own.end) * d_width,
                    spare + own.size() * d_width);
    } else if (span.first % d_capacity + span.size() <= d_capacity) {
        return &d_ring[offset(channel, span.first)];
    }
    for_each_piece(own, [&](index_t first, index_t count) {
        std::copy_n(&d_ring[offset(channel, first)],
                    count * d_width,
                    spare + (first - span.first) * d_width);
    });
    return spare;
}

} // namespace gr::chowliu
