// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>

namespace gr::chowliu {

//! Bins are stored in groups of this many, the widest vector of floats in use.
constexpr int group_bins = 16;

//! Coherence is held below 1 by what float32 sums can resolve, so that MI stays finite.
constexpr float max_coherence = 1 - 1e-6F;

//! The bins of an M-point DFT that are kept, in DFT order: all, or half for real inputs.
struct frequency_grid {
    int length = 0; //!< M
    bool is_complex = true;

    int bins() const { return is_complex ? length : length / 2 + 1; }
    int groups() const { return (bins() + group_bins - 1) / group_bins; }
    int padded_bins() const { return groups() * group_bins; }

    //! The signed index of a bin or a lag, from -M/2.
    int centred(int index) const { return 2 * index < length ? index : index - length; }

    //! Cycles a sample.
    double frequency(int bin) const
    {
        return static_cast<double>(is_complex ? centred(bin) : bin) / length;
    }

    //! How many of the M bins a kept bin stands for: itself, and perhaps its mirror.
    int multiplicity(int bin) const
    {
        return is_complex || bin == 0 || 2 * bin == length ? 1 : 2;
    }

    //! The bin that comes \p rank th by frequency.
    int ascending(int rank) const
    {
        return is_complex ? (rank + (length + 1) / 2) % length : rank;
    }

    //! h: a real sample carries half the information of a complex one.
    double information_scale() const { return is_complex ? 1.0 : 0.5; }

    template <class Archive>
    void serialize(Archive& archive)
    {
        archive(length, is_complex);
    }
};

} // namespace gr::chowliu
