// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "spectra/segment_spectra.h"

#include <Eigen/Core>

#include <vector>

namespace gr::chowliu {

/*!
 * Knows how loud each input usually is, so that impulses and one-off bursts do not swamp
 * the sums, while traffic that keeps coming back is kept.
 */
class loudness
{
public:
    loudness() = default;
    explicit loudness(int channels) : d_inputs(channels) {}

    bool knows(int channel) const { return d_inputs[channel].whitener.size() > 0; }

    //! Fills in the input's energies, first learning its spectrum if it is new.
    void measure(int channel, segment_spectra& block);

    //! For each input, the factor by which its gain seems to have multiplied its power;
    //! empty if no gain has stepped.
    std::vector<double> gain_steps() const;
    //! Undoes a step in the block that was last measured.
    void undo_step(int channel, double step, segment_spectra& block);

    //! Turns down the segments that are too loud, allowing for \p steps if there are any.
    void weigh(segment_spectra& block, const std::vector<double>& steps) const;

    //! Lets the block that was last measured count towards what is usual.
    void remember();

    template <class Archive>
    void serialize(Archive& archive)
    {
        archive(d_inputs);
    }

private:
    //! The energies in a run of segments.
    struct level {
        double middle = 1;
        double loud =
            1; //!< passed by a tenth of them; an impulse is too short to raise it

        template <class Archive>
        void serialize(Archive& archive)
        {
            archive(middle, loud);
        }
    };

    struct input {
        Eigen::ArrayXf whitener; //!< bin weights under which the spectrum is flat
        std::vector<level> recent;
        std::vector<level> latest;
        level usual;

        void remember();

        template <class Archive>
        void serialize(Archive& archive)
        {
            archive(whitener, recent, usual);
        }
    };

    static std::vector<level> levels_of(int channel, const segment_spectra& block);

    std::vector<input> d_inputs;
};

} // namespace gr::chowliu
