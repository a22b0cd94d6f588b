// SPDX-License-Identifier: GPL-3.0-or-later
#include "results.h"

#include "report/fields.h"
#include "settings.h"

#include <gnuradio/chowliu/report.h>

#include <pybind11/complex.h>
#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <numeric>
#include <type_traits>

namespace py = pybind11;
using namespace pybind11::literals;

namespace gr::chowliu::python {

namespace {

constexpr const char* frequencies_doc =
    "Ascending; in Hz, or in cycles a sample without a sample rate.";

struct described_flag : flag {
    std::string message;
};

template <class Record, class Visitor>
void for_each_field(Visitor&& visit)
{
    if constexpr (std::is_same_v<Record, described_flag>) {
        fields_of<flag>::for_each(visit);
        visit("message", &described_flag::message, "What was seen, and what to do.");
    } else {
        fields_of<Record>::for_each(visit);
    }
}

template <class Value>
py::array_t<Value> to_array(const std::vector<Value>& values)
{
    return py::array_t<Value>(static_cast<py::ssize_t>(values.size()), values.data());
}

py::dict described_flags(const topology& result)
{
    py::dict flags;
    for (const auto& [code, raised] : result.flags) {
        flags[py::str(to_string(code))] =
            described_flag{ raised, flag_message(result, code) };
    }
    return flags;
}

//! A read-only view, since mi[a, b] in a loop must not copy the matrix each time.
py::array_t<double> mi_matrix(const py::object& self)
{
    const auto& result = self.cast<const topology&>();
    if (result.mi.empty()) {
        throw py::value_error(
            "this result carries no mi matrix; ask for detail='matrix'");
    }
    py::array_t<double> matrix(
        { result.channels, result.channels }, result.mi.data(), self);
    matrix.attr("setflags")("write"_a = false);
    return matrix;
}

//! Most fields convert as they are; these overloads cover those that do not.
template <class Class, class Record, class Value>
void bind_field(Class& type, const char* name, Value Record::*member, const char* doc)
{
    type.def_readonly(name, member, doc);
}

template <class Class, class Record, class Value>
auto bind_field(Class& type,
                const char* name,
                std::vector<Value> Record::*member,
                const char* doc)
    -> std::enable_if_t<std::is_same_v<Record, pair_spectra> ||
                        std::is_same_v<Record, rival>>
{
    type.def_property_readonly(
        name, [member](const Record& record) { return to_array(record.*member); }, doc);
}

using topology_class = py::class_<topology>;

void bind_field(topology_class& type,
                const char* name,
                method topology::*member,
                const char* doc)
{
    type.def_property_readonly(
        name, [member](const topology& self) { return to_string(self.*member); }, doc);
}

void bind_field(topology_class& type,
                const char* name,
                flag_map topology::* /*member*/,
                const char* doc)
{
    type.def_property_readonly(name, &described_flags, doc);
}

void bind_field(topology_class& type,
                const char* name,
                std::vector<double> topology::* /*member*/,
                const char* doc)
{
    type.def_property_readonly(name, &mi_matrix, doc);
}

template <class Record>
void bind_fields(py::class_<Record>& type)
{
    for_each_field<Record>([&](const char* name, auto member, const char* doc) {
        bind_field(type, name, member, doc);
    });
}

//! Every pickle protocol then takes the path of the newest; pybind11 aborts on the
//! oldest.
void reduce_by_state(py::handle type)
{
    const auto reduce = [](py::handle self, int /*protocol*/) {
        return py::module_::import("builtins")
            .attr("object")
            .attr("__reduce_ex__")(self, 2);
    };
    type.attr("__reduce_ex__") = py::cpp_function(reduce, py::is_method(type));
}

//! Gives \p type a repr that shows the attributes \p names.
void show_attributes(py::handle type, const std::vector<const char*>& names)
{
    const auto repr = [names](py::handle self) {
        py::list parts;
        for (const char* name : names) {
            parts.append(py::str("{}={!r}").format(name, self.attr(name)));
        }
        return py::str("{}({})").format(py::type::handle_of(self).attr("__name__"),
                                        py::str(", ").attr("join")(parts));
    };
    type.attr("__repr__") = py::cpp_function(repr, py::is_method(type));
}

//! A part of a result: it pickles, so that a worker process can return it.
template <class Record>
py::class_<Record> bind_part(py::module_& module,
                             const char* name,
                             const char* doc,
                             const std::vector<const char*>& shown)
{
    const auto get_state = [](const Record& record) {
        py::dict state;
        for_each_field<Record>(
            [&](const char* field, auto member, auto) { state[field] = record.*member; });
        return state;
    };
    const auto set_state = [](const py::dict& state) {
        Record record;
        for_each_field<Record>([&](const char* field, auto member, auto) {
            if (state.contains(field)) {
                record.*member =
                    py::cast<std::decay_t<decltype(record.*member)>>(state[field]);
            }
        });
        return record;
    };
    py::class_<Record> type(module, name, doc);
    bind_fields(type);
    type.def(py::pickle(get_state, set_state));
    reduce_by_state(type);
    show_attributes(type, shown);
    return type;
}

template <class Value>
py::tuple by_frequency(const pair_spectra& pair, const std::vector<Value>& values)
{
    return py::make_tuple(to_array(pair.frequencies()), to_array(values));
}

py::tuple by_lag(const pair_spectra& pair)
{
    const impulse_response response = pair.impulse_response();
    std::vector<std::int64_t> lags(response.taps.size());
    std::iota(lags.begin(), lags.end(), response.first_lag);
    py::object taps = to_array(response.taps);
    if (!pair.is_complex) {
        taps = taps.attr("real").attr("copy")();
    }
    return py::make_tuple(to_array(lags), taps);
}

template <class Source>
pair_spectra named_pair(const Source& source, py::handle a, py::handle b)
{
    return source.pair(channel_number(a, source.labels),
                       channel_number(b, source.labels));
}

//! What Topology tells of an edge, and Spectra of any pair.
template <class Source>
void bind_pair_methods(py::class_<Source>& type)
{
    const auto curve = [&](const char* name, auto compute, const char* doc) {
        type.def(
            name,
            [compute](const Source& self, py::handle a, py::handle b) {
                const pair_spectra pair = named_pair(self, a, b);
                return by_frequency(pair, (pair.*compute)());
            },
            "a"_a,
            "b"_a,
            doc);
    };
    type.def("pair",
             &named_pair<Source>,
             "a"_a,
             "b"_a,
             "The spectra of inputs a and b, each given by number or label.");
    curve("coherence",
          &pair_spectra::coherence,
          "(frequencies, magnitude-squared coherence).");
    curve("cross_spectrum",
          &pair_spectra::cross_spectrum,
          "(frequencies, mean of conj(A) B), scaled as scipy.signal.csd does.");
    curve("frequency_response",
          &pair_spectra::frequency_response,
          "(frequencies, response) of the link from a to b, delay included.");
    type.def(
        "response_error",
        [](const Source& self, py::handle a, py::handle b, double probability) {
            const pair_spectra pair = named_pair(self, a, b);
            return by_frequency(pair, pair.response_error(probability));
        },
        "a"_a,
        "b"_a,
        "probability"_a = 0.95,
        "(frequencies, radius) of the disc around the response that holds the truth.");
    type.def(
        "impulse_response",
        [](const Source& self, py::handle a, py::handle b) {
            return by_lag(named_pair(self, a, b));
        },
        "a"_a,
        "b"_a,
        "(lags in samples, taps) of the link from a to b.");
}

py::tuple partial_coherence(const labelled_spectra& self,
                            py::handle a,
                            py::handle b,
                            const py::object& given)
{
    const bool several =
        py::isinstance<py::iterable>(given) && !py::isinstance<py::str>(given);
    std::vector<int> known;
    for (const py::handle name : several ? given : py::make_tuple(given)) {
        known.push_back(channel_number(name, self.labels));
    }
    const int first = channel_number(a, self.labels);
    const int second = channel_number(b, self.labels);
    std::vector<double> values;
    {
        const py::gil_scoped_release unlocked;
        values = self.spectra.partial_coherence(first, second, known);
    }
    return py::make_tuple(to_array(self.spectra.frequencies()), to_array(values));
}

void bind_spectra(py::module_& module)
{
    py::class_<labelled_spectra> type(
        module, "Spectra", "The spectra of every pair of inputs at one moment.");
    type.def_property_readonly(
        "channels",
        [](const labelled_spectra& self) { return self.spectra.channels(); },
        "The number of inputs.");
    type.def_readonly("labels", &labelled_spectra::labels, "A name for each input.");
    type.def_property_readonly(
        "frequencies",
        [](const labelled_spectra& self) { return to_array(self.spectra.frequencies()); },
        frequencies_doc);
    bind_pair_methods(type);
    type.def(
        "partial_coherence",
        &partial_coherence,
        "a"_a,
        "b"_a,
        "given"_a,
        "(frequencies, coherence of a and b without what the given inputs explain).");
    show_attributes(type, { "channels" });
    reduce_by_state(type);
}

void bind_parts(py::module_& module)
{
    bind_part<pair_spectra>(module,
                            "PairSpectra",
                            "The spectra of two inputs, a and b, in their own gains.",
                            { "segment_length", "segments", "removed_delay" })
        .def_property_readonly(
            "frequencies",
            [](const pair_spectra& self) { return to_array(self.frequencies()); },
            frequencies_doc);
    bind_part<described_flag>(module,
                              "Flag",
                              "Something about a result that deserves attention.",
                              { "channels", "sample", "values", "message" })
        .def("__str__", [](const described_flag& self) { return self.message; });
    bind_part<rival>(module,
                     "Rival",
                     "The pair that comes closest to replacing an edge.",
                     { "a", "b", "mi", "margin", "margin_error" });
    bind_part<edge>(module,
                    "Edge",
                    "A link between inputs a < b.",
                    { "a", "b", "mi", "confidence", "lag", "source" });
}

std::string
json_text(const topology& result, std::optional<int> indent, const std::string& detail)
{
    const py::gil_scoped_release unlocked;
    return to_json(trimmed(result, parse_detail(detail)), indent.value_or(-1));
}

void bind_topology(py::module_& module)
{
    topology_class type(
        module, "Topology", "How the inputs are connected, and how far to trust it.");
    bind_fields(type);
    bind_pair_methods(type);
    type.def(
        "node_name",
        [](const topology& self, unsigned short node) { return node_name(self, node); },
        "node"_a,
        "An input's label, or 'hidden 1', 'hidden 2', ... for a node of latent.");
    type.def("__str__", &to_table);
    type.def("__repr__", &to_table);
    type.def("to_dot", &to_dot, "A Graphviz graph, with hidden nodes if there are any.");
    type.def("to_json",
             &json_text,
             py::kw_only(),
             "indent"_a = py::none(),
             "detail"_a = "matrix",
             "The result as JSON; detail is 'edges', 'spectra' or 'matrix' (all).");
    type.def_static("from_json", &from_json, "text"_a, "Reads what to_json() wrote.");
    type.def(
        "to_dict",
        [](const topology& self, const std::string& detail) {
            return py::module_::import("json").attr("loads")(json_text(self, {}, detail));
        },
        py::kw_only(),
        "detail"_a = "matrix",
        "What to_json() holds, as dicts, lists and numbers.");
    type.def(
        "to_networkx",
        [](py::handle self, bool latent) {
            return py::module_::import("gnuradio.chowliu._networkx")
                .attr("to_networkx")(self, latent);
        },
        py::kw_only(),
        "latent"_a = true,
        "A networkx.Graph, with hidden nodes if there are any and latent is true.");
    type.def(py::pickle([](const topology& self) { return to_json(self); }, &from_json));
    reduce_by_state(type);
}

} // namespace

void bind_results(py::module_& module)
{
    module.attr("SURE_CONFIDENCE") = sure_confidence;
    module.def("printable",
               &printable,
               "text"_a,
               "The text with its control characters spelt out, for a terminal.");
    bind_parts(module);
    bind_spectra(module);
    bind_topology(module);
}

} // namespace gr::chowliu::python
