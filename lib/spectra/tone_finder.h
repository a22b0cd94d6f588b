// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "conditioning/alignment.h"
#include "conditioning/history.h"
#include "spectra/frequency_grid.h"

#include <Eigen/Core>

#include <vector>

namespace gr::chowliu {

//! Tones closer than one cycle in this many samples count as one.
constexpr double resolving_samples = 8192;
//! Bins further than this from a tone are never spoilt by it.
constexpr int widest_leak = 16;

struct tone {
    double frequency = 0;
    double strength = 0; //!< its power over the density around it

    //! Whether it adds notably to a bin this far away, in segments of \p length.
    bool spoils(double bins_away, int length) const;

    template <class Archive>
    void serialize(Archive& archive)
    {
        archive(frequency, strength);
    }
};

//! Finds one input's tones in a long spectrum, where even a narrow modulated signal is
//! broad.
class tone_finder
{
public:
    //! Spectra are averaged in runs of this many, which finds ever fainter tones.
    static constexpr int averaged_surveys = 16;

    //! Looks at the times \p span, for tones that would spoil the bins of \p grid.
    std::vector<tone> survey(const history& samples,
                             int channel,
                             const track& clock,
                             const interval& span,
                             const frequency_grid& grid);

    template <class Archive>
    void serialize(Archive& archive)
    {
        archive(d_power, d_count);
    }

private:
    Eigen::ArrayXf d_power;
    int d_count = 0;
};

} // namespace gr::chowliu
