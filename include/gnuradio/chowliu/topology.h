// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/chowliu/api.h>
#include <gnuradio/chowliu/flags.h>
#include <gnuradio/chowliu/settings.h>
#include <gnuradio/chowliu/spectra.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gr::chowliu {

//! The pair that comes closest to replacing an edge.
struct rival {
    int a = 0;
    int b = 0;
    double mi = 0;
    double margin = 0;       //!< by which the edge outweighs it, in nats a sample
    double margin_error = 0; //!< standard error
    int given = 0;           //!< an input on the tree's path from a to b
    double partial_mi = 0;   //!< what is left of mi once that input is known
    std::vector<float> partial_coherence; //!< the same by frequency; comes with spectra
};

//! A link between inputs a < b.
struct edge {
    int a = 0;
    int b = 0;
    double mi = 0;               //!< mutual-information rate, nats a sample
    double mi_error = 0;         //!< standard error
    double confidence = 0;       //!< that the edge belongs to the forest
    std::int64_t lag = 0;        //!< whole samples by which b trails a
    double delay = 0;            //!< the same to a fraction of a sample
    double frequency_offset = 0; //!< by which b's carrier is above a's
    double drift_ppm = 0;        //!< growth of the delay, per million samples
    std::optional<int> source;   //!< a or b, where the data shows a direction
    std::optional<chowliu::rival> rival;
    std::optional<pair_spectra> spectra;
};

//! How the inputs are connected, and how far to trust it.
struct CHOWLIU_API topology {
    int channels = 0;
    std::vector<std::string> labels; //!< one for each input; its number by default
    chowliu::method method = chowliu::method::robust;
    bool is_complex = true;
    double sample_rate = 0; //!< 0 when unknown
    int segment_length = 0;

    std::int64_t first_sample = 0; //!< where in the stream the result starts
    std::int64_t samples = 0;      //!< of each input, from there on
    std::int64_t evidence_age = 0; //!< samples since every link was last heard
    bool final = false;            //!< the stream has ended
    std::optional<double> time;    //!< of the newest sample, in the radio's seconds
    std::optional<double> center_frequency;

    std::vector<edge> edges;                  //!< ordered by (a, b)
    double confidence = 0;                    //!< that the whole forest is right
    std::optional<std::int64_t> more_samples; //!< about how many would make it sure

    //! The forest with hidden nodes, numbered from channels; empty when none is needed.
    std::vector<node_pair> latent;
    double latent_confidence = 0;
    //! Ranges in which one of several common sources is alone.
    std::vector<band> source_bands;

    flag_map flags;
    std::vector<double> mi; //!< all pairs, row by row; empty if left out of a message

    //! The spectra of an edge, seen from \p a.
    //! \throws std::invalid_argument if it is no edge, or the result carries no spectra
    pair_spectra pair(int a, int b) const;
};

} // namespace gr::chowliu
