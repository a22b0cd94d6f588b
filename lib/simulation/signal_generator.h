// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "simulation/network_model.h"

#include <gnuradio/random.h>

#include <Eigen/Core>

#include <cstdint>
#include <vector>

namespace gr::chowliu {

//! Runs noise through a model. It works in blocks of a fixed length, so that not even
//! rounding depends on how the samples are read.
template <class Sample>
class signal_generator
{
public:
    signal_generator(const network_model& model, int channels, std::uint64_t seed);

    void read(Sample* const* outputs, std::int64_t samples, std::ptrdiff_t stride);

private:
    using signal = Eigen::Array<Sample, Eigen::Dynamic, 1>;

    struct node {
        signal samples;          //!< the present block, and the past that its links need
        Eigen::Index start = 0;  //!< of the present block
        Eigen::Index memory = 0; //!< samples of the past to keep
        float noise_scale = 1;
    };
    struct filter {
        int source;
        int target;
        Eigen::Index delay;
        signal taps;
    };

    void next_block();
    void draw_noise(node& state);

    int d_channels;
    std::vector<node> d_nodes;
    std::vector<filter> d_filters; //!< in flow order
    gr::xoroshiro128p_prng d_engine;
    Eigen::Index d_unread = 0; //!< samples left in the present block
};

} // namespace gr::chowliu
