// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/chowliu/network.h>

#include "simulation/draw_links.h"
#include "simulation/network_model.h"
#include "simulation/signal_generator.h"
#include "support/refuse.h"

#include <set>
#include <variant>

namespace gr::chowliu {
namespace {

using any_generator =
    std::variant<signal_generator<float>, signal_generator<std::complex<float>>>;

//! Three channels have three trees, so this many draws all but surely find another.
constexpr int max_rewire_draws = 32;

any_generator make_generator(const network_model& model,
                             int channels,
                             sample_kind kind,
                             std::uint64_t seed)
{
    if (kind == sample_kind::real) {
        return signal_generator<float>(model, channels, seed);
    }
    return signal_generator<std::complex<float>>(model, channels, seed);
}

std::set<node_pair> undirected(const std::vector<network_link>& links)
{
    std::set<node_pair> pairs;
    for (const network_link& link : links) {
        pairs.insert(std::minmax(link.source, link.target));
    }
    return pairs;
}

} // namespace

struct network::impl {
    //! Draws a network, if it can one whose edges are not \p avoided.
    static std::unique_ptr<impl> draw(int channels,
                                      sample_kind kind,
                                      const network_settings& settings,
                                      std::mt19937_64 engine,
                                      const std::set<node_pair>& avoided)
    {
        std::vector<network_link> links = draw_links(channels, kind, settings, engine);
        for (int draws = 1;
             !settings.edges && draws < max_rewire_draws && undirected(links) == avoided;
             ++draws) {
            links = draw_links(channels, kind, settings, engine);
        }
        network_model model(channels + settings.hidden, kind, std::move(links));
        any_generator generator = make_generator(model, channels, kind, engine());
        return std::make_unique<impl>(impl{
            channels, kind, settings, engine, std::move(model), std::move(generator) });
    }

    template <class Sample>
    void generate(Sample* const* outputs, std::int64_t samples, std::ptrdiff_t stride)
    {
        auto* typed = std::get_if<signal_generator<Sample>>(&generator);
        if (typed == nullptr) {
            refuse("this network's samples are {}",
                   kind == sample_kind::real ? "real" : "complex");
        }
        if (samples < 0) {
            refuse("samples is {}; it must be at least 0", samples);
        }
        typed->read(outputs, samples, stride);
        position += samples;
    }

    int channels;
    sample_kind kind;
    network_settings settings;
    std::mt19937_64 engine;
    network_model model;
    any_generator generator;
    std::int64_t position = 0;
};

network::network(int channels, sample_kind kind, const network_settings& settings)
    : d_impl(impl::draw(channels, kind, settings, std::mt19937_64(settings.seed), {}))
{
}

network::network(network&& other) noexcept = default;
network& network::operator=(network&& other) noexcept = default;
network::~network() = default;

int network::channels() const { return d_impl->channels; }
sample_kind network::kind() const { return d_impl->kind; }
const network_settings& network::settings() const { return d_impl->settings; }
std::int64_t network::position() const { return d_impl->position; }
const std::vector<network_link>& network::links() const { return d_impl->model.links(); }
std::vector<double> network::mi() const { return d_impl->model.mi(channels()); }

std::vector<node_pair> network::edges() const
{
    std::vector<node_pair> pairs;
    for (const network_link& link : links()) {
        pairs.emplace_back(link.source, link.target);
    }
    return pairs;
}

void network::generate(std::complex<float>* const* outputs,
                       std::int64_t samples,
                       std::ptrdiff_t stride)
{
    d_impl->generate(outputs, samples, stride);
}

void network::generate(float* const* outputs, std::int64_t samples, std::ptrdiff_t stride)
{
    d_impl->generate(outputs, samples, stride);
}

void network::rewire(const std::optional<std::vector<node_pair>>& edges)
{
    network_settings changed = settings();
    changed.edges = edges;
    auto next =
        impl::draw(channels(), kind(), changed, d_impl->engine, undirected(links()));
    next->position = position();
    d_impl = std::move(next);
}

} // namespace gr::chowliu
