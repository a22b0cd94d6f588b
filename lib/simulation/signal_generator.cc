// SPDX-License-Identifier: GPL-3.0-or-later
#include "simulation/signal_generator.h"

#include <boost/random/normal_distribution.hpp>

#include <algorithm>

namespace gr::chowliu {
namespace {

//! A source's block and its target's stay in the first-level cache.
constexpr Eigen::Index block_length = 1024;

} // namespace

template <class Sample>
signal_generator<Sample>::signal_generator(const network_model& model,
                                           int channels,
                                           std::uint64_t seed)
    : d_channels(channels), d_nodes(model.nodes()), d_engine(seed)
{
    std::vector<Eigen::Index> settling(d_nodes.size());
    for (const int index : model.flow_order()) {
        const network_link& link = model.links()[index];
        const Eigen::Map<const Eigen::ArrayXcd> taps(
            link.taps.data(), static_cast<Eigen::Index>(link.taps.size()));
        filter& added = d_filters.emplace_back(
            filter{ link.source, link.target, link.delay, signal() });
        if constexpr (std::is_same_v<Sample, float>) {
            added.taps = taps.real().cast<float>();
        } else {
            added.taps = taps.cast<Sample>();
        }

        const Eigen::Index reach = link.delay + taps.size() - 1;
        d_nodes[link.source].memory = std::max(d_nodes[link.source].memory, reach);
        d_nodes[link.target].noise_scale =
            static_cast<float>(std::sqrt(noise_power(link)));
        settling[link.target] = settling[link.source] + reach;
    }
    for (node& state : d_nodes) {
        // With room for twice the memory, sliding it back costs one copy a sample.
        state.samples.setZero(2 * state.memory + block_length);
        state.start = state.memory;
    }
    for (auto left = *std::max_element(settling.begin(), settling.end()); left > 0;
         left -= block_length) {
        next_block();
    }
}

template <class Sample>
void signal_generator<Sample>::draw_noise(node& state)
{
    constexpr Eigen::Index parts = sizeof(Sample) / sizeof(float);
    boost::random::normal_distribution<float> normal(
        0, state.noise_scale / std::sqrt(static_cast<float>(parts)));
    // A local engine stays in registers.
    gr::xoroshiro128p_prng engine = d_engine;
    std::generate_n(reinterpret_cast<float*>(&state.samples[state.start]),
                    parts * block_length,
                    [&] { return normal(engine); });
    d_engine = engine;
}

template <class Sample>
void signal_generator<Sample>::next_block()
{
    for (node& state : d_nodes) {
        state.start += block_length;
        if (state.start + block_length > state.samples.size()) {
            const Sample* end = state.samples.data() + state.start;
            std::copy(end - state.memory, end, state.samples.data());
            state.start = state.memory;
        }
        draw_noise(state);
    }
    for (const filter& link : d_filters) {
        const node& source = d_nodes[link.source];
        node& target = d_nodes[link.target];
        for (Eigen::Index tap = 0; tap < link.taps.size(); ++tap) {
            target.samples.segment(target.start, block_length) +=
                link.taps[tap] *
                source.samples.segment(source.start - link.delay - tap, block_length);
        }
    }
}

template <class Sample>
void signal_generator<Sample>::read(Sample* const* outputs,
                                    std::int64_t samples,
                                    std::ptrdiff_t stride)
{
    using output = Eigen::Map<signal, Eigen::Unaligned, Eigen::InnerStride<>>;
    for (std::int64_t done = 0; done < samples;) {
        if (d_unread == 0) {
            next_block();
            d_unread = block_length;
        }
        const Eigen::Index count = std::min<std::int64_t>(d_unread, samples - done);
        for (int channel = 0; channel < d_channels; ++channel) {
            const node& state = d_nodes[channel];
            output(
                outputs[channel] + done * stride, count, Eigen::InnerStride<>(stride)) =
                state.samples.segment(state.start + block_length - d_unread, count);
        }
        d_unread -= count;
        done += count;
    }
}

template class signal_generator<float>;
template class signal_generator<std::complex<float>>;

} // namespace gr::chowliu
