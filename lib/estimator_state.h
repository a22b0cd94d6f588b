// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "conditioning/radio_clock.h"
#include "conditioning/sample_converter.h"
#include "spectra/spectra_data.h"
#include "supervision/supervisor.h"

#include <gnuradio/chowliu/estimator.h>

namespace gr::chowliu {

struct estimator::impl {
    chowliu::settings options;
    history samples;
    sample_converter converter;
    radio_clock radios;
    chowliu::supervisor supervisor;
    bool is_finished = false;
    index_t wanted = 0; //!< samples that can be taken before the supervisor must act

    std::unique_ptr<thread_pool> pool;
    std::function<void()> poll;

    workspace work() const { return { samples, options, *pool, poll }; }
    sample_kind kind() const
    {
        return samples.is_complex() ? sample_kind::complex : sample_kind::real;
    }
    //! What each input was multiplied by on its way into these sums.
    std::vector<double> gains(const front_end& inputs) const;
    input_frame frame(const reading& now) const;
    std::optional<double> newest_time() const;

    void hear_radios();
    void start_afresh(flag_code cause, const flag& event);
    index_t advance();
    //! Has \p count samples appended, in the pieces between which the supervisor acts.
    void take(index_t count, const std::function<void(const interval&)>& append);
    index_t fewest_samples() const;
    void require_enough(bool has_enough) const;

    template <class Archive>
    void serialize(Archive& archive)
    {
        archive(samples, converter, radios, supervisor, is_finished, wanted);
    }
};

} // namespace gr::chowliu
