// SPDX-License-Identifier: GPL-3.0-or-later
#include "spectra/long_spectrum.h"

namespace gr::chowliu {

complex_buffer read_tapered(const history& samples,
                            int channel,
                            const track& clock,
                            const interval& span,
                            int taper,
                            int length)
{
    complex_buffer values(length);
    float* floats = as_floats(values.data());
    const conditioned input = condition(samples, channel, span, { clock }, floats);
    kernels::map_values(
        input.values, static_cast<int>(span.size()) * samples.width(), input.map, floats);
    for (index_t n = span.size() - 1; !samples.is_complex() && n >= 0; --n) {
        values[n] = floats[n];
    }
    std::fill(values.begin() + span.size(), values.end(), cfloat());

    complex_buffer turn(taper, cfloat(1));
    rotate(turn.data(), taper, 0.25 / taper, 0.5 / taper, turn.data());
    for (int n = 0; n < taper; ++n) {
        const float weight = 0.5F - 0.5F * turn[n].real();
        values[n] *= weight;
        values[span.size() - 1 - n] *= weight;
    }
    return values;
}

Eigen::ArrayXf local_floor(const Eigen::ArrayXf& power, int width)
{
    const index_t runs = std::max<index_t>(1, power.size() / width);
    const index_t quarter = std::min<index_t>(width, power.size()) / 4;
    Eigen::ArrayXf floor(runs);
    for (index_t run = 0; run < runs; ++run) {
        Eigen::Array4f means;
        for (index_t part = 0; part < 4; ++part) {
            means[part] = power.segment(run * width + part * quarter, quarter).mean();
        }
        // A tone can straddle two quarters, so those far above the least are cut down.
        floor[run] = means.min(3 * means.minCoeff()).mean();
    }
    return floor;
}

} // namespace gr::chowliu
