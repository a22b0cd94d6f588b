// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/chowliu/api.h>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace gr::chowliu {

using node_pair = std::pair<int, int>;
using band = std::pair<double, double>; //!< lowest and highest frequency

enum class sample_kind { real, complex };

enum class method {
    robust,   //!< conditions and aligns the inputs, and drops links that chance explains
    bartlett, //!< the procedure of Tan and Willsky exactly
};

CHOWLIU_API std::string to_string(method value);

//! \throws std::invalid_argument unless \p name is "robust" or "bartlett"
CHOWLIU_API method parse_method(const std::string& name);

constexpr int max_channels = 2048;
constexpr int min_segment_length = 4;
constexpr int max_segment_length = 1 << 20;
constexpr std::int64_t max_delay = 1 << 22; //!< samples between any two inputs
constexpr double max_memory_gib = 16;

constexpr std::int64_t horizon_since_change = 0;
constexpr std::int64_t horizon_everything = -1;

/*!
 * \brief What an estimator may be told.
 *
 * Frequencies are in Hz, or in cycles a sample when there is no sample rate.
 */
struct CHOWLIU_API settings {
    chowliu::method method = chowliu::method::robust;
    int segment_length = 0;
    bool forest = true;
    double alpha = 0.01;
    bool directed = false;
    bool keep_lines = false;
    double sample_rate = 0;
    std::vector<std::string> labels;
    std::vector<band> bands;
    std::vector<std::int64_t> delays;
    std::vector<node_pair> require;
    std::vector<node_pair> forbid;
    std::int64_t horizon = horizon_everything;
    int threads = 0;

    //! \throws std::invalid_argument naming the value and the limit that it breaks
    void validate(int channels, sample_kind kind) const;

    //! The one list of settings: calls visit(name, member pointer, description) on each.
    template <class Visitor>
    static void for_each_field(Visitor&& visit)
    {
        visit("method", &settings::method, "robust, or bartlett for the plain procedure");
        visit("segment_length",
              &settings::segment_length,
              "samples in a segment, from 4; 0 chooses");
        visit("forest", &settings::forest, "leave independent inputs unlinked");
        visit("alpha", &settings::alpha, "chance of any false link, over all pairs");
        visit("directed",
              &settings::directed,
              "inputs share clock and start: find each edge's source");
        visit(
            "keep_lines", &settings::keep_lines, "let tones that inputs share link them");
        visit("sample_rate", &settings::sample_rate, "samples a second; 0 when unknown");
        visit("labels", &settings::labels, "a name for each input");
        visit("bands",
              &settings::bands,
              "(low, high) frequency ranges to use; all if empty");
        visit("delays",
              &settings::delays,
              "samples by which each input is late, in place of the search");
        visit("require", &settings::require, "pairs of inputs that are edges");
        visit("forbid", &settings::forbid, "pairs of inputs that are not edges");
        visit("horizon",
              &settings::horizon,
              "cover the last N samples; 0 since the last change; -1 all");
        visit("threads", &settings::threads, "threads to use; 0 uses what helps");
    }
};

} // namespace gr::chowliu
