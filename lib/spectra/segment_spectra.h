// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "conditioning/conditioner.h"
#include "kernels/segment_kernels.h"
#include "spectra/pair_table.h"
#include "spectra/segmentation.h"
#include "support/thread_pool.h"

#include <Eigen/Core>

#include <vector>

namespace gr::chowliu {

//! One pair's sums over segments. Its columns are Re S_ab, Im S_ab, S_aa and S_bb.
using pair_sums = Eigen::Array<float, Eigen::Dynamic, 4>;
//! One pair's coherency: a column of real parts and one of imaginary parts.
using coherency_row = Eigen::Array<float, Eigen::Dynamic, 2>;

coherency_row normalise(const pair_sums& sums);

//! How the power of some segments was spread in time, which sets what they are worth.
struct moments {
    double segments = 0;
    double weight = 0;
    Eigen::VectorXd energy;   //!< of each input
    Eigen::MatrixXd products; //!< of two inputs' energies, in the lower triangle

    moments& operator+=(const moments& other);

    //! Fewer than there are, where the two inputs' power comes in the same bursts.
    double equivalent_segments(int a, int b) const;

    template <class Archive>
    void serialize(Archive& archive)
    {
        archive(segments, weight, energy, products);
    }
};

//! Asks for each pair's mean coherence in the segments being added.
struct coherence_tally {
    Eigen::ArrayXXf weights; //!< 1 / S_aa[k], a column for each input; 0 skips a bin
    Eigen::ArrayXXf sums;    //!< a row for each pair, and a column for each group of bins
};

//! The spectra X_a[l, k] of a run of segments, laid out for the cross-multiply kernel.
class segment_spectra
{
public:
    //! Unsets the contents; memory is kept where it can be.
    void reshape(int channels, const segmentation& cut, index_t first_time, int segments);

    int channels() const { return static_cast<int>(inputs.size()); }
    int size() const { return static_cast<int>(weights.size()); }
    interval all() const { return { 0, size() }; }
    //! One of \p parts nearly equal runs of segments.
    interval part(int index, int parts) const
    {
        return { index_t{ size() } * index / parts,
                 index_t{ size() } * (index + 1) / parts };
    }
    const segmentation& cut() const { return d_cut; }
    index_t first_time() const { return d_first_time; }
    //! The time in the middle of a run of segments.
    index_t middle(const interval& segments) const
    {
        return d_first_time + segments.first * d_cut.hop() +
               d_cut.span(segments.size()) / 2;
    }

    kernels::cell_block<float> cells(int channel, const interval& segments);
    kernels::cell_block<const float> cells(int channel, const interval& segments) const;

    Eigen::ArrayXcf spectrum(int channel, int segment) const;
    pair_sums sums(int a, int b, const interval& segments) const;
    Eigen::ArrayXf power(int channel, const interval& segments) const
    {
        return sums(channel, channel, segments).col(2);
    }
    chowliu::moments moments(const interval& segments) const;
    double equivalent_segments(int a, int b) const;
    void cross_multiply(const interval& segments,
                        pair_table<float>& sums,
                        bool overwrite,
                        thread_pool& pool,
                        coherence_tally* tally = nullptr) const;

    //! Multiplies one input's power.
    void scale(int channel, int segment, double factor);
    //! Multiplies every input's power.
    void weigh(int segment, double factor);
    //! Advances the input by the change's delay and takes out its phase. These hold in
    //! the middle of the run; only the delay drifts from there.
    void turn(int channel, const interval& segments, const track& change);

    std::vector<input_report> inputs;
    Eigen::ArrayXd weights; //!< of each segment; 0 for one that is left out
    Eigen::ArrayXXd energy; //!< E_al, weights included: a column for each input

private:
    std::ptrdiff_t offset(int channel, index_t segment) const
    {
        return channel * d_channel_stride + segment * kernels::cell_floats;
    }

    segmentation d_cut;
    index_t d_first_time = 0;
    std::ptrdiff_t d_group_stride = 0;
    std::ptrdiff_t d_channel_stride = 0;
    aligned_buffer<float> d_cells;
};

} // namespace gr::chowliu
