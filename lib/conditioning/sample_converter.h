// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "conditioning/history.h"
#include "support/thread_pool.h"

#include <gnuradio/chowliu/estimator.h>

#include <array>
#include <vector>

namespace gr::chowliu {

/*!
 * Turns samples of any type and layout into the history's floats.
 *
 * Wide types can hold what float32 cannot: a small signal on a huge constant, as from a
 * frequency counter, or an amplitude of 1e100. The stream's first samples show whether a
 * pedestal must come off, or a power of two go on, before the conversion.
 */
class sample_converter
{
public:
    sample_converter() = default;
    sample_converter(int channels, bool may_remove_pedestal);

    //! Looks at samples that are about to be appended, if they are among the stream's
    //! first.
    void adapt(const sample_view& view, history& target);
    //! Each input's samples, if they need no conversion and are enough to be worth
    //! reading in place; otherwise empty.
    std::vector<const float*> plain_rows(const sample_view& view) const;
    //! Appends the samples \p span of the view.
    void append(const sample_view& view,
                interval span,
                history& target,
                thread_pool& pool) const;

    double scale(int channel) const { return d_maps[channel].scale; }

    struct input_map {
        std::array<double, 2> pedestal{};
        double scale = 1;

        bool is_plain() const
        {
            return scale == 1 && pedestal[0] == 0 && pedestal[1] == 0;
        }

        template <class Archive>
        void serialize(Archive& archive)
        {
            archive(pedestal, scale);
        }
    };

    template <class Archive>
    void serialize(Archive& archive)
    {
        archive(d_may_remove_pedestal, d_maps, d_openings);
    }

private:
    bool d_may_remove_pedestal = false;
    std::vector<input_map> d_maps;
    std::vector<std::vector<double>> d_openings;
};

} // namespace gr::chowliu
