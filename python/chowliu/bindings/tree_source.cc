// SPDX-License-Identifier: GPL-3.0-or-later
#include "network.h"

#include <gnuradio/chowliu/tree_source.h>

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

namespace py = pybind11;
using namespace pybind11::literals;

namespace gr::chowliu::python {

namespace {

constexpr const char* source_doc = R"(The signals at the nodes of a simulated network.

Ports are shaped as a topology sink's. The stream ends after `samples` of each channel,
or never if that is 0. The other settings are those of Network. The 'command' port takes
'rewire', with or without edges.)";

template <class Source>
void bind_source(py::module_& module, const char* name)
{
    const auto make = [](int channels,
                         int vlen,
                         bool interleaved,
                         std::int64_t samples,
                         const py::kwargs& rest) {
        return Source::make(
            channels, vlen, interleaved, samples, network_settings_from(rest));
    };
    py::class_<Source,
               gr::sync_block,
               gr::block,
               gr::basic_block,
               std::shared_ptr<Source>>(module, name, source_doc)
        .def(py::init(make),
             "channels"_a,
             "vlen"_a = 1,
             "interleaved"_a = false,
             "samples"_a = 0)
        .def("edges",
             &Source::edges,
             "The true (source, target) pairs, hidden nodes included.")
        .def("links", &Source::links, "A Link for each of the edges.")
        .def(
            "mi",
            [](const Source& self) {
                return py::array_t<double>({ self.channels(), self.channels() },
                                           self.mi().data());
            },
            "The true MI rates of all pairs of channels, in nats a sample.")
        .def("rewire",
             &Source::rewire,
             "edges"_a = py::none(),
             py::call_guard<py::gil_scoped_release>(),
             "From the next sample on, follows these edges, or else new random ones.");
}

} // namespace

void bind_tree_source(py::module_& module)
{
    bind_source<tree_source_c>(module, "tree_source_c");
    bind_source<tree_source_f>(module, "tree_source_f");
}

} // namespace gr::chowliu::python
