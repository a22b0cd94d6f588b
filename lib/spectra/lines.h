// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "spectra/coherency.h"
#include "spectra/segmenter.h"
#include "spectra/tone_finder.h"

#include <vector>

namespace gr::chowliu {

/*!
 * The tones in each input, and the bins that they reach.
 *
 * A tone carries no information, yet makes any two inputs that share it coherent.
 */
class line_map
{
public:
    line_map() = default;
    line_map(int channels, const frequency_grid& grid);

    //! How many samples a survey should see, to resolve far more than the segments do.
    static index_t survey_samples(const segmentation& cut)
    {
        return index_t{ 2 } * cut.block();
    }

    //! Adds the tones that \p channel holds during the times \p span.
    void
    survey(const history& samples, int channel, const track& clock, const interval& span);
    void add(const line_map& other);
    //! The same tones over other bins.
    line_map on(const frequency_grid& grid) const;

    bool covers(int channel, int bin) const { return d_masks[channel][bin] != 0; }
    //! The largest share of the bins that any input's tones reach.
    double coverage() const;
    //! Whether the spectrum has a narrow peak that no known tone explains.
    bool has_new_peak(int channel, const Eigen::ArrayXf& power, double segments) const;

    //! Lowers the coherence to that of the bins around, where either input has a tone or
    //! two others do: it may be in both, too faint to find.
    void cap(int a, int b, const std::vector<bool>& shared_bins, float* row) const;
    void cap(coherency_matrix& coherency, thread_pool& pool) const;

    //! Frequencies that two inputs or more share, in cycles a sample, and those inputs.
    std::pair<std::vector<double>, std::vector<int>> shared() const;

    template <class Archive>
    void serialize(Archive& archive)
    {
        archive(d_grid, d_tones, d_masks, d_finders);
    }

private:
    void add(int channel, const tone& found);

    frequency_grid d_grid;
    std::vector<std::vector<tone>> d_tones;
    std::vector<std::vector<char>> d_masks;
    std::vector<tone_finder> d_finders;
};

} // namespace gr::chowliu
