// SPDX-License-Identifier: GPL-3.0-or-later
#include "spectra/segmenter.h"

#include "kernels/segment_kernels.h"

namespace gr::chowliu {
namespace {

//! Leaves out the segments that a gap touches in any input.
void drop_gaps(const history& samples, const alignment& tracks, segment_spectra& block)
{
    const segmentation& cut = block.cut();
    const interval offsets = offset_range(tracks, block.first_time());
    for (const interval& gap : samples.gaps()) {
        for (int segment = 0; segment < block.size(); ++segment) {
            const index_t time = block.first_time() + index_t{ segment } * cut.hop();
            if (gap.overlaps(
                    { time + offsets.first, time + offsets.end + cut.grid.length })) {
                block.weigh(segment, 0);
            }
        }
    }
}

//! Leaves out the segments in which an input is missing, unless few would be left and the
//! rest need not wait.
void drop_missing(bool waits, segment_spectra& block)
{
    const segmentation& cut = block.cut();
    Eigen::ArrayXd kept = block.weights;
    for (const input_report& input : block.inputs) {
        if (input.missing.empty()) {
            continue;
        }
        Eigen::ArrayXd without = kept;
        for (const interval& run : input.missing) {
            const index_t first = cut.segments_in(run.first);
            const index_t end =
                std::min<index_t>(block.size(), (run.end - 1) / cut.hop() + 1);
            without.segment(std::min(first, end), end - std::min(first, end)) = 0;
        }
        if ((waits && input.gain > 0) ||
            without.sum() >= std::max(2.0, block.weights.sum() / 4)) {
            kept = without;
        }
    }
    for (int segment = 0; segment < block.size(); ++segment) {
        if (kept[segment] < block.weights[segment]) {
            block.weigh(segment, 0);
        }
    }
}

//! Starts to fetch samples, so that main memory works while the FFT does.
void prefetch(const float* first, index_t count)
{
    constexpr index_t line_floats = 16;
    constexpr int second_level = 2;
    for (index_t n = 0; n < count; n += line_floats) {
        __builtin_prefetch(first + n, 0, second_level);
    }
}

} // namespace

segmenter::segmenter(const segmentation& cut) : d_fft(cut.grid.length)
{
    for (const float tap : cut.window()) {
        d_window.insert(d_window.end(), cut.grid.is_complex ? 2 : 1, tap);
    }
}

void segmenter::transform(const history& samples,
                          front_end& inputs,
                          const interval& span,
                          segment_spectra& block,
                          thread_pool& pool)
{
    const segmentation& cut = inputs.cut;
    d_scratch.resize(pool.size());
    block.reshape(samples.channels(),
                  cut,
                  span.first,
                  static_cast<int>(cut.segments_in(span.size())));
    pool.for_each(samples.channels(), [&](int channel, int thread) {
        scratch& memory = d_scratch[thread];
        memory.samples.resize(span.size() * samples.width());
        memory.segment.resize(cut.grid.length);
        memory.spectrum.resize(cut.grid.length + 3 * group_bins, cfloat());
        const track& clock = inputs.tracks[channel];
        double& gain = inputs.gains[channel];
        const conditioned input = condition(
            samples, channel, span, { clock, gain, cut.windowed }, memory.samples.data());
        const input_report& report = block.inputs[channel] = input.report;
        gain = report.gain;
        if (report.clipped) {
            inputs.clipped[channel] = 1;
        }
        const int next = (channel + 1) % samples.channels();
        const index_t next_time = span.first + (next == 0 ? cut.block() : 0);
        transform_segments(
            input,
            samples.place_of(next, next_time + inputs.tracks[next].offset_at(next_time)),
            memory,
            channel,
            block);

        const double fraction = clock.delay_at(block.middle(block.all())) -
                                static_cast<double>(clock.offset_at(span.first));
        if (fraction != 0 || clock.drift != 0) {
            block.turn(channel, block.all(), { fraction, clock.drift });
        }
        block.energy.col(channel) = report.constant ? 0 : 1;
        if (cut.windowed && inputs.loudness.knows(channel)) {
            inputs.loudness.measure(channel, block); // while the spectra are in the cache
        }
    });

    drop_gaps(samples, inputs.tracks, block);
    drop_missing(inputs.waits_out_outages, block);
    if (!cut.windowed) {
        return;
    }
    const bool dropped = (block.weights == 0).any();
    std::vector<int> unmeasured;
    for (int channel = 0; channel < samples.channels(); ++channel) {
        if (dropped || !inputs.loudness.knows(channel)) {
            unmeasured.push_back(channel);
        }
    }
    if ((block.weights > 0).any()) {
        pool.for_each(static_cast<int>(unmeasured.size()), [&](int step, int /*thread*/) {
            inputs.loudness.measure(unmeasured[step], block);
        });
    }
}

void segmenter::transform_segments(const conditioned& input,
                                   const float* next_input,
                                   scratch& memory,
                                   int channel,
                                   segment_spectra& block) const
{
    const frequency_grid& grid = block.cut().grid;
    const index_t hop = block.cut().hop();
    float* segment = as_floats(memory.segment.data());
    cfloat* spectrum = memory.spectrum.data() + group_bins;
    const auto transform = [&] {
        prefetch(next_input, hop);
        d_fft.forward(memory.segment.data(), spectrum);
        prefetch(next_input + hop, hop);
        next_input += 2 * hop;
    };
    for (index_t first = 0; first < block.size(); first += grid.is_complex ? 1 : 2) {
        if (grid.is_complex) {
            kernels::apply_window(input.values + 2 * first * hop,
                                  input.map,
                                  d_window.data(),
                                  2 * grid.length,
                                  segment);
            transform();
            kernels::store_spectrum(as_floats(spectrum),
                                    block.cells(channel, { first, first + 1 }));
        } else {
            const index_t second = std::min<index_t>(first + 1, block.size() - 1);
            kernels::apply_window_to_two(input.values + first * hop,
                                         input.values + second * hop,
                                         input.map,
                                         d_window.data(),
                                         grid.length,
                                         segment);
            transform();
            spectrum[grid.length] = spectrum[0];
            kernels::store_two_spectra(as_floats(spectrum),
                                       grid.length,
                                       block.cells(channel, { first, second + 1 }));
        }
    }
}

} // namespace gr::chowliu
