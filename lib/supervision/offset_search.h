// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "supervision/pair_offsets.h"
#include "supervision/workspace.h"
#include "support/fft.h"

#include <optional>

namespace gr::chowliu {

/*!
 * Finds the delay and carrier offset between inputs whose segments do not meet.
 *
 * Either hides the other, so they are sought together, by three means of rising cost:
 * plain correlation, for inputs on one carrier; correlation of x[n] conj(x[n - 1]), which
 * no carrier offset disturbs but which needs a fair link; and the cross-ambiguity
 * function, one correlation for each trial offset.
 */
class offset_search
{
public:
    //! With less than this a correlation shows nothing that the segments do not.
    static constexpr index_t fewest_samples = 128;

    //! Looks at the times \p span, for lags up to \p longest_lag.
    offset_search(const workspace& work,
                  const alignment& tracks,
                  const interval& span,
                  int segment_length,
                  index_t longest_lag);

    //! The offset of a pair that seems linked at about \p lag, if one can be found.
    std::optional<track> check(int a, int b, index_t lag);

    //! Adds offsets that join what \p offsets leaves apart, trying \p pairs in order.
    //! Without \p is_thorough, the cross-ambiguity function is left out.
    void join_parts(const std::vector<node_pair>& pairs,
                    bool is_thorough,
                    pair_offsets& offsets);

private:
    enum class form { samples, spectrum, product_spectrum, excerpt_spectrum };

    struct finding {
        track offset;
        double strength = 0; //!< over the noise
        //! Periodic packets fit a comb of carrier offsets almost equally well, and narrow
        //! signals fit many by chance.
        bool is_ambiguous = false;
    };

    using pair_offset = std::pair<node_pair, track>;

    const complex_buffer& probe(int channel, form wanted);
    //! The peak of the correlation, with b's spectrum shifted down by \p shift bins.
    std::optional<finding>
    correlate(int a, int b, form of_a, form of_b, int shift, bool must_move);
    std::optional<finding> try_shifts(int a, int b, int first_step, int end_step);
    finding offset_at(int a, int b, index_t lag);
    pair_offset
    surer_than(const pair_offset& doubtful, pair_offsets offsets, node_sets& joined);
    double threshold(double cells) const;

    const workspace& d_work;
    const alignment& d_tracks;
    interval d_span;
    index_t d_harmless_lag; //!< segments reach across it as they are
    index_t d_longest_lag;
    int d_length;
    fft d_fft;
    std::vector<std::array<complex_buffer, 4>> d_probes;
    std::map<std::tuple<int, int, form>, double> d_false_heights;
    complex_buffer d_product;
    complex_buffer d_result;
};

} // namespace gr::chowliu
