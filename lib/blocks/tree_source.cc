// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/chowliu/tree_source.h>

#include "blocks/commands.h"
#include "blocks/pmt_document.h"
#include "blocks/port_layout.h"
#include "support/refuse.h"

#include <algorithm>
#include <climits>
#include <mutex>
#include <utility>

namespace gr::chowliu {

namespace {

//! The edges in a rewire command. What a button sends holds none, and asks for any.
std::optional<std::vector<node_pair>> edges_in(const pmt::pmt_t& value)
{
    const document pairs = from_pmt(value);
    if (!pairs.is_structured()) {
        return std::nullopt;
    }
    const auto is_node = [](const document& node) {
        return node.is_number_integer() && node >= 0 && node <= INT_MAX;
    };
    std::vector<node_pair> edges;
    for (const document& pair : pairs) {
        if (!pair.is_array() || pair.size() != 2 || !is_node(pair[0]) ||
            !is_node(pair[1])) {
            refuse("rewire takes (source, target) pairs of nodes");
        }
        edges.emplace_back(pair[0].get<int>(), pair[1].get<int>());
    }
    return edges;
}

template <class T>
class tree_source_impl final : public tree_source<T>
{
public:
    tree_source_impl(const port_layout& layout,
                     std::int64_t samples,
                     const network_settings& settings)
        : gr::sync_block(layout.kind == sample_kind::real ? "tree_source_f"
                                                          : "tree_source_c",
                         gr::io_signature::make(0, 0, 0),
                         layout.signature()),
          d_layout(layout),
          d_samples(samples),
          d_rows(layout.channels),
          d_network(layout.channels, layout.kind, settings)
    {
        if (samples < 0 || samples % layout.vlen != 0) {
            refuse("samples is {}, but must be 0 or a positive multiple of vlen, {}",
                   samples,
                   layout.vlen);
        }
        const pmt::pmt_t command = pmt::intern("command");
        const auto obey = [this](const pmt::pmt_t& value) { rewire(edges_in(value)); };
        this->message_port_register_in(command);
        this->set_msg_handler(command,
                              command_handler({ { "rewire", obey } }, this->d_logger));
    }

    std::vector<node_pair> edges() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_network.edges();
    }

    std::vector<network_link> links() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_network.links();
    }

    std::vector<double> mi() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_network.mi();
    }

    int channels() const override { return d_layout.channels; }

    void rewire(const std::optional<std::vector<node_pair>>& edges) override
    {
        const std::lock_guard lock(d_mutex);
        d_network.rewire(edges);
        d_rewired = true;
    }

    int work(int items,
             gr_vector_const_void_star& /*inputs*/,
             gr_vector_void_star& outputs) override
    {
        const std::lock_guard lock(d_mutex);
        std::int64_t samples = std::int64_t{ items } * d_layout.vlen;
        if (d_samples > 0) {
            samples = std::min(samples, d_samples - d_network.position());
        }
        if (samples == 0) {
            return gr::block::WORK_DONE;
        }
        if (std::exchange(d_rewired, false)) {
            tag_wiring();
        }
        for (int channel = 0; channel < d_layout.channels; ++channel) {
            d_rows[channel] = d_layout.interleaved ? static_cast<T*>(outputs[0]) + channel
                                                   : static_cast<T*>(outputs[channel]);
        }
        d_network.generate(
            d_rows.data(), samples, d_layout.interleaved ? d_layout.channels : 1);
        return static_cast<int>(samples / d_layout.vlen);
    }

private:
    void tag_wiring()
    {
        const pmt::pmt_t key = pmt::intern("rewired");
        const pmt::pmt_t wiring = to_pmt(d_network.edges());
        for (int port = 0; port < d_layout.ports(); ++port) {
            this->add_item_tag(port, this->nitems_written(port), key, wiring);
        }
    }

    const port_layout d_layout;
    const std::int64_t d_samples;
    std::vector<T*> d_rows;

    mutable std::mutex d_mutex;
    network d_network;
    bool d_rewired = false;
};

} // namespace

template <class T>
typename tree_source<T>::sptr tree_source<T>::make(int channels,
                                                   int vlen,
                                                   bool interleaved,
                                                   std::int64_t samples,
                                                   const network_settings& settings)
{
    return gnuradio::make_block_sptr<tree_source_impl<T>>(
        port_layout(channels, kind_of<T>, vlen, interleaved), samples, settings);
}

template class tree_source<gr_complex>;
template class tree_source<float>;

} // namespace gr::chowliu
