// SPDX-License-Identifier: GPL-3.0-or-later
#include "network.h"

#include <pybind11/complex.h>
#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <algorithm>

namespace py = pybind11;

namespace gr::chowliu::python {
namespace {

template <class T>
void read(py::handle value, T& member)
{
    member = value.cast<T>();
}

//! One value for each link, or a bare one for all.
template <class T>
void read(py::handle value, std::vector<T>& member)
{
    py::detail::make_caster<std::vector<T>> list;
    member = list.load(value, true) ? value.cast<std::vector<T>>()
                                    : std::vector<T>{ value.cast<T>() };
}

template <class Sample>
py::array generate(shared_network& self, std::int64_t samples)
{
    // Ctrl-C is looked for after this many samples, summed over the channels.
    constexpr std::int64_t interrupt_period = 1 << 22;

    if (samples < 0) {
        throw py::value_error("samples is " + std::to_string(samples) +
                              "; it must be at least 0");
    }
    const auto lock = self.claim();
    py::array_t<Sample> signals({ std::int64_t{ self.channels() }, samples });
    std::vector<Sample*> rows(self.channels());
    const std::int64_t step = interrupt_period / self.channels();
    for (std::int64_t done = 0; done < samples; done += step) {
        for (int channel = 0; channel < self.channels(); ++channel) {
            rows[channel] = signals.mutable_data(channel, done);
        }
        {
            const py::gil_scoped_release unlocked;
            self.generate(rows.data(), std::min(step, samples - done));
        }
        if (PyErr_CheckSignals() != 0) {
            throw py::error_already_set();
        }
    }
    return std::move(signals);
}

std::unique_ptr<shared_network>
make_network(int channels, const py::object& dtype, const py::kwargs& keywords)
{
    return std::make_unique<shared_network>(
        channels, simulated_kind(dtype), network_settings_from(keywords));
}

void bind_link(py::module_& module)
{
    py::class_<network_link>(
        module,
        "Link",
        "target = taps * source, `delay` samples later, plus white noise.")
        .def_readonly("source", &network_link::source)
        .def_readonly("target", &network_link::target)
        .def_property_readonly(
            "taps",
            [](const network_link& self) { return py::array(py::cast(self.taps)); },
            "The filter as applied, between nodes of unit power.")
        .def_readonly("delay", &network_link::delay, "Samples before the first tap.")
        .def_readonly("snr_db", &network_link::snr_db)
        .def_readonly("mi", &network_link::mi, "True MI rate, in nats a sample.")
        .def("__repr__", [](const network_link& self) {
            return py::str("Link({} -> {}, taps={}, delay={}, snr_db={:.1f}, mi={:.4g})")
                .format(self.source,
                        self.target,
                        self.taps.size(),
                        self.delay,
                        self.snr_db,
                        self.mi);
        });
}

constexpr const char* network_doc = R"(
A forest of linear filters driven by Gaussian noise, which knows its own truth.

Network(channels, dtype=numpy.complex64, **settings). What is not given is drawn from the
seed. filters, snr_db and delays take one value for all links, or one for each edge.

edges          (source, target) pairs that form a forest; None for random, [] for none
trees          separate trees among random edges (1)
hidden         nodes that are not recorded, numbered from channels (0)
filters        taps of the links, to any scale; None for random
taps           length of a random filter (6); 1 is a pure gain
snr_db         what a node gets from its source, over its own noise (3)
snr_spread_db  each link is up to this much above or below, at random (0)
delays         samples before a link's first tap (0)
delay_spread   each link is up to this much later, at random (0)
seed           (0)
)";

} // namespace

sample_kind simulated_kind(const py::object& dtype)
{
    const char code = py::dtype::from_args(dtype).kind();
    if (code != 'c' && code != 'f') {
        throw py::value_error("dtype is " + py::repr(dtype).cast<std::string>() +
                              "; a network is complex64 or float32");
    }
    return code == 'c' ? sample_kind::complex : sample_kind::real;
}

network_settings network_settings_from(const py::dict& keywords)
{
    network_settings settings;
    for (const auto& keyword : keywords) {
        const auto name = keyword.first.cast<std::string>();
        const auto take = [&](const char* field, auto& member) {
            if (name == field && !keyword.second.is_none()) {
                read(keyword.second, member);
            }
            return name == field;
        };
        try {
            if (!(take("edges", settings.edges) || take("trees", settings.trees) ||
                  take("hidden", settings.hidden) || take("filters", settings.filters) ||
                  take("taps", settings.taps) || take("snr_db", settings.snr_db) ||
                  take("snr_spread_db", settings.snr_spread_db) ||
                  take("delays", settings.delays) ||
                  take("delay_spread", settings.delay_spread) ||
                  take("seed", settings.seed))) {
                throw py::type_error("a network has no setting '" + name + "'");
            }
        } catch (const py::cast_error&) {
            throw py::type_error(name + " cannot be " +
                                 py::repr(keyword.second).cast<std::string>() +
                                 "; see help(Network)");
        }
    }
    return settings;
}

void bind_network(py::module_& module)
{
    bind_link(module);
    py::class_<shared_network>(module, "Network", network_doc)
        .def(py::init(&make_network), py::arg("channels"), py::arg("dtype") = "complex64")
        .def_property_readonly("channels", &network::channels)
        .def_property_readonly("dtype",
                               [](const shared_network& self) {
                                   return py::dtype(self.kind() == sample_kind::real
                                                        ? "float32"
                                                        : "complex64");
                               })
        .def_property_readonly(
            "position", &network::position, "Samples of each channel generated so far.")
        .def_property_readonly("edges",
                               &network::edges,
                               "The true (source, target) pairs, hidden nodes included.")
        .def_property_readonly(
            "links",
            [](const shared_network& self) { return self.links(); },
            "A Link for each of the edges.")
        .def_property_readonly(
            "mi",
            [](const shared_network& self) {
                return py::array_t<double>({ self.channels(), self.channels() },
                                           self.mi().data());
            },
            "The true MI rates of all pairs of channels, in nats a sample.")
        .def(
            "generate",
            [](shared_network& self, std::int64_t samples) {
                return self.kind() == sample_kind::real
                           ? generate<float>(self, samples)
                           : generate<std::complex<float>>(self, samples);
            },
            py::arg("samples"),
            "The next samples, as a (channels, samples) array of unit power.")
        .def(
            "rewire",
            [](shared_network& self, const std::optional<std::vector<node_pair>>& edges) {
                const auto lock = self.claim();
                self.rewire(edges);
            },
            py::arg("edges") = py::none(),
            "From the next sample on, follows these edges, or else new random ones.")
        .def("__repr__", [](const shared_network& self) {
            return py::str("Network({}, edges={})").format(self.channels(), self.edges());
        });
}

} // namespace gr::chowliu::python
