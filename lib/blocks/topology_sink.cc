// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/chowliu/topology_sink.h>

#include "blocks/commands.h"
#include "blocks/port_layout.h"
#include "blocks/radio_tags.h"
#include "blocks/sink_worker.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>

#include <algorithm>
#include <vector>

namespace gr::chowliu {

namespace {

/*
 * A message published in stop() comes too late for its subscribers, so the final report
 * must leave in a work call, and the scheduler makes none once an input is empty and
 * done. Each input therefore keeps its newest item, already queued, unconsumed. When an
 * input ends, that item earns one more call: the only one with nothing new in it.
 */
template <class T>
class topology_sink_impl final : public topology_sink<T>
{
public:
    topology_sink_impl(const port_layout& layout, const sink_settings& settings)
        : gr::block(layout.kind == sample_kind::real ? "topology_sink_f"
                                                     : "topology_sink_c",
                    layout.signature(),
                    gr::io_signature::make(0, 0, 0)),
          d_layout(layout),
          d_worker(
              layout,
              settings,
              [this](const pmt::pmt_t& pdu) { this->message_port_pub(d_output, pdu); },
              this->d_logger)
    {
        const pmt::pmt_t command = pmt::intern("command");
        this->set_tag_propagation_policy(gr::block::TPP_DONT);
        this->message_port_register_out(d_output);
        this->message_port_register_in(command);
        this->set_msg_handler(
            command,
            command_handler(
                { { "reset", [this](const pmt::pmt_t&) { d_worker.reset(); } },
                  { "report", [this](const pmt::pmt_t&) { d_worker.report(); } } },
                this->d_logger));
    }

    topology result() const override { return *d_worker.result(); }
    topology report() override { return *d_worker.report().get(); }
    void reset() override { d_worker.reset().get(); }
    sink_settings settings() const override { return d_worker.settings(); }

    void configure(const std::function<void(sink_settings&)>& change) override
    {
        d_worker.configure(change).get();
    }

    bool start() override
    {
        // GNU Radio starts with empty buffers, even in unlock().
        d_kept = 0;
        return succeeds([this] { d_worker.resume(); });
    }

    bool stop() override
    {
        return succeeds([this] { d_worker.pause(); });
    }

    void forecast(int noutput_items, gr_vector_int& required) override
    {
        // The scheduler halves its request down to 1 before it gives up.
        const bool ended = noutput_items == 1 && an_input_has_ended();
        std::fill(required.begin(), required.end(), ended ? 1 : d_kept + 1);
    }

    int general_work(int /*noutput_items*/,
                     gr_vector_int& available,
                     gr_vector_const_void_star& inputs,
                     gr_vector_void_star& /*outputs*/) override
    {
        const int items = *std::min_element(available.begin(), available.end());
        if (items > d_kept && succeeds([&] { enqueue(inputs, items); })) {
            d_kept = 1;
            this->consume_each(items - d_kept);
            return 0;
        }
        d_kept = 0;
        this->consume_each(items);
        succeeds([this] { d_worker.finish(); });
        return gr::block::WORK_DONE;
    }

private:
    void enqueue(const gr_vector_const_void_star& inputs, int items)
    {
        d_events.clear();
        for (int port = 0; port < d_layout.ports(); ++port) {
            const std::uint64_t first = this->nitems_read(port);
            this->get_tags_in_range(d_tags, port, first + d_kept, first + items);
            read_radio_tags(d_tags,
                            d_layout.interleaved ? std::nullopt : std::optional(port),
                            first,
                            d_layout.vlen,
                            d_events);
        }
        std::stable_sort(d_events.begin(), d_events.end(), [](auto& one, auto& other) {
            return one.sample < other.sample;
        });
        const std::int64_t vlen = d_layout.vlen;
        d_worker.write(inputs, d_kept * vlen, items * vlen, d_events);
    }

    bool an_input_has_ended() const
    {
        const gr::block_detail_sptr detail = this->detail();
        for (int port = 0; port < d_layout.ports(); ++port) {
            const gr::buffer_reader_sptr input = detail->input(port);
            const gr::thread::scoped_lock lock(*input->mutex());
            if (input->done() && input->items_available() <= d_kept) {
                return true;
            }
        }
        return false;
    }

    //! An exception that reached the scheduler would hang or abort the program.
    template <class Step>
    bool succeeds(const Step& step)
    {
        try {
            step();
            return true;
        } catch (const std::exception& error) {
            this->d_logger->error("{}", error.what());
            return false;
        }
    }

    const pmt::pmt_t d_output = pmt::intern("topology");
    const port_layout d_layout;
    sink_worker d_worker;
    int d_kept = 0; //!< items at the front of each input that are queued already
    std::vector<gr::tag_t> d_tags;
    std::vector<placed_event> d_events;
};

} // namespace

template <class T>
typename topology_sink<T>::sptr topology_sink<T>::make(int channels,
                                                       int vlen,
                                                       bool interleaved,
                                                       const sink_settings& settings)
{
    return gnuradio::make_block_sptr<topology_sink_impl<T>>(
        port_layout(channels, kind_of<T>, vlen, interleaved), settings);
}

template class topology_sink<gr_complex>;
template class topology_sink<float>;

} // namespace gr::chowliu
