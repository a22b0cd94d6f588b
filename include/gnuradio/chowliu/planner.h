// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/chowliu/api.h>
#include <gnuradio/chowliu/network.h>
#include <gnuradio/chowliu/topology.h>

#include <cstdint>
#include <optional>

namespace gr::chowliu {

//! How long to record.
struct plan {
    std::int64_t samples = 0; //!< of each input
    int segment_length = 0;
};

//! A tree of which little is known.
struct network_outline {
    int channels = 0;
    sample_kind kind = sample_kind::complex;
    double weakest_snr_db = 0;
    //! A strong link beside a weak one is the hardest case, since both its ends are then
    //! nearly as good a source. All links are alike if this is absent.
    std::optional<double> strongest_snr_db;
    int taps = 6; //!< samples over which a link's echoes spread
};

/*!
 * \brief The samples after which the default estimator gives a wrong forest with a
 * probability of at most \p delta.
 *
 * False links between separate trees are left out: their chance is the estimator's alpha
 * at any length.
 *
 * \throws std::invalid_argument unless 0 < delta < 1, or if no length would do
 */
CHOWLIU_API plan samples_needed(const network& model, double delta);
CHOWLIU_API plan samples_needed(const network_outline& outline, double delta);
//! For the network that \p pilot shows. Links too weak to show in it are not planned for.
CHOWLIU_API plan samples_needed(const topology& pilot, double delta);

} // namespace gr::chowliu
