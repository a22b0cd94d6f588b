// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "supervision/link_tracker.h"
#include "supervision/pair_offsets.h"
#include "supervision/workspace.h"

namespace gr::chowliu {

//! Holds each block against the links known so far: are they there, silent or broken?
class link_monitor
{
public:
    //! A change must show in this many blocks, so that one disturbance is none.
    static constexpr int strikes_allowed = 3;

    link_monitor() = default;
    link_monitor(const evidence& seen,
                 const line_map& lines,
                 const settings& options,
                 forest links,
                 index_t time);

    const forest& links() const { return d_tree; }

    //! Multiplies the amplitude that an input had in the past.
    void rescale(int channel, double factor);

    //! Judges the block; what follows speaks of it.
    void inspect(const segment_spectra& block, thread_pool& pool);

    bool any_broken() const;
    bool is_struck_out() const;
    void forgive();
    bool all_quiet() const;
    //! The inputs on links that have been quiet for at least this many blocks.
    std::vector<int> quiet_inputs(int blocks) const;
    //! When the link that has been missing longest was last heard.
    std::optional<index_t> missing_since() const;
    //! Whether the input's links are as coherent as ever, so that any change in its
    //! power is one of gain; empty if it has none that can tell.
    std::optional<bool> is_steady(int channel) const;

    //! Takes the clocks' motion out of the block and into \p tracks, and learns from the
    //! block. Returns the changes where an input jumped by whole samples.
    alignment follow(segment_spectra& block,
                     alignment& tracks,
                     bool block_was_scaled,
                     thread_pool& pool);

    //! The changes under which all links are in \p fresh as they were, if there are any.
    std::optional<alignment> find_again(const evidence& fresh) const;

    template <class Archive>
    void serialize(Archive& archive)
    {
        archive(d_tree, d_links);
    }

private:
    enum class state { present, quiet, broken };

    struct link {
        link_reference past;
        link_tracker tracker;
        state last = state::present;
        int strikes = 0;
        int quiet_blocks = 0;
        std::array<double, 2> power_since_lost{};
        index_t last_heard = 0;
        link_reading now;

        void judge(const segment_spectra& block);
        bool has_slipped() const;

        template <class Archive>
        void serialize(Archive& archive)
        {
            archive(
                past, tracker, last, strikes, quiet_blocks, power_since_lost, last_heard);
        }
    };

    forest d_tree;
    std::vector<link> d_links;
};

} // namespace gr::chowliu
