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

    //! Whether any input has been louder at times than at others.
    bool has_heard_bursts() const;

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
    //! The energies in a run of segments, impulses aside.
    struct level {
        double middle = 1;
        double top = 1;

        template <class Archive>
        void serialize(Archive& archive)
        {
            archive(middle, top);
        }
    };

    struct input {
        Eigen::ArrayXf whitener; //!< bin weights under which the spectrum is flat
        float empty_share = 0;   //!< of the bins
        std::vector<level> recent;
        level usual;
        double last_burst = 0;
        double traffic = 0; //!< the energy that two separate bursts have reached
        bool in_burst = false;

        // Of the block that was last measured.
        std::vector<level> latest;
        std::vector<bool> impulses;

        void learn_spectrum(int channel, const segment_spectra& block);
        void find_levels(int channel, const segment_spectra& block);
        void note_bursts();
        void remember();

        template <class Archive>
        void serialize(Archive& archive)
        {
            archive(whitener, empty_share, recent, usual, last_burst, traffic, in_burst);
        }
    };

    std::vector<input> d_inputs;
};

} // namespace gr::chowliu
