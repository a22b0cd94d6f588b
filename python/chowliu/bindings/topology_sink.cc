// SPDX-License-Identifier: GPL-3.0-or-later
#include "settings.h"

#include <gnuradio/chowliu/message.h>
#include <gnuradio/chowliu/topology_sink.h>

#include <pybind11/stl.h>

#include <set>
#include <string>
#include <system_error>

namespace py = pybind11;
using namespace pybind11::literals;

namespace gr::chowliu::python {

namespace {

template <class Value>
Value from_python(const char* name, py::handle value)
{
    if constexpr (std::is_same_v<Value, std::int64_t>) {
        return whole_number(name, value);
    } else if constexpr (std::is_same_v<Value, std::string>) {
        return py::module_::import("os").attr("fsencode")(value).cast<std::string>();
    } else if constexpr (std::is_same_v<Value, detail_level>) {
        return parse_detail(value.cast<std::string>());
    } else if constexpr (std::is_same_v<Value, log_mode>) {
        return parse_log_mode(value.cast<std::string>());
    } else {
        return value.cast<Value>();
    }
}

template <class Value>
py::object to_python(const Value& value)
{
    if constexpr (std::is_enum_v<Value>) {
        return py::str(to_string(value));
    } else if constexpr (std::is_same_v<Value, std::string>) {
        return py::module_::import("os").attr("fsdecode")(py::bytes(value));
    } else {
        return py::cast(value);
    }
}

//! As settings_from(), with a sink's own settings and defaults.
sink_settings sink_settings_from(const py::dict& keywords, sink_settings result)
{
    const sink_settings defaults;
    std::vector<std::string> own;
    sink_settings::for_each_sink_field([&](const char* name, auto member, auto meaning) {
        own.emplace_back(name);
        if (!keywords.contains(name)) {
            return;
        }
        auto& field = result.*member;
        using value_type = std::decay_t<decltype(field)>;
        const py::object value = keywords[name];
        try {
            field =
                value.is_none() ? defaults.*member : from_python<value_type>(name, value);
        } catch (const py::cast_error&) {
            throw py::type_error(
                py::str("{} ({}) cannot be {!r}").format(name, meaning, value));
        }
    });
    settings& estimators = result;
    estimators = settings_from(keywords, estimators, own);
    if (keywords.contains("horizon") && keywords["horizon"].is_none()) {
        result.horizon = defaults.horizon;
    }
    return result;
}

py::dict sink_settings_dict(const sink_settings& values)
{
    py::dict keywords = to_dict(values);
    sink_settings::for_each_sink_field([&](const char* name, auto member, auto) {
        keywords[name] = to_python(values.*member);
    });
    return keywords;
}

//! Runs \p call without the GIL. A log that cannot be opened raises OSError.
template <class Call>
auto opening_log(const Call& call)
{
    try {
        const py::gil_scoped_release unlocked;
        return call();
    } catch (const std::system_error& error) {
        PyErr_SetObject(PyExc_OSError,
                        py::make_tuple(error.code().value(), error.what()).ptr());
        throw py::error_already_set();
    }
}

template <class Sink>
void configure(Sink& sink, const py::kwargs& keywords)
{
    const sink_settings wanted = sink_settings_from(keywords, sink.settings());
    const auto names = py::set(keywords).cast<std::set<std::string>>();
    // Only what is named, so that two threads do not undo each other's changes.
    const auto change = [&](sink_settings& current) {
        const auto take = [&](const char* name, auto member, auto) {
            if (names.count(name) != 0) {
                current.*member = wanted.*member;
            }
        };
        sink_settings::for_each_field(take);
        sink_settings::for_each_sink_field(take);
    };
    opening_log([&] { sink.configure(change); });
}

std::string sink_doc()
{
    std::string doc = R"(Tells how its inputs are connected, while they stream.

There is a port for each of the channels, whose item is vlen consecutive samples, or one
interleaved port, whose item is a sample of every channel. Reports leave the 'topology'
port as PDUs (see decode), and the 'command' port takes 'reset' and 'report'.

Settings, where horizon defaults to 0:
)";
    const auto describe = [&](const char* name, auto, const char* meaning) {
        doc += std::string("\n") + name + ": " + meaning;
    };
    sink_settings::for_each_field(describe);
    sink_settings::for_each_sink_field(describe);
    return doc;
}

template <class Sink>
void bind_sink(py::module_& module, const char* name)
{
    using unlocked = py::call_guard<py::gil_scoped_release>;
    py::class_<Sink, gr::block, gr::basic_block, std::shared_ptr<Sink>>(
        module, name, sink_doc().c_str())
        .def(py::init(
                 [](int channels, int vlen, bool interleaved, const py::kwargs& rest) {
                     const sink_settings chosen = sink_settings_from(rest, {});
                     return opening_log(
                         [&] { return Sink::make(channels, vlen, interleaved, chosen); });
                 }),
             "channels"_a,
             "vlen"_a = 1,
             "interleaved"_a = false)
        .def("result",
             &Sink::result,
             unlocked(),
             "The latest readout, in full detail; up to date once the flowgraph stops.")
        .def("report",
             &Sink::report,
             unlocked(),
             "Reads out now, and publishes that if the flowgraph runs.")
        .def("reset",
             &Sink::reset,
             unlocked(),
             "Forgets the samples and flags so far. Sample positions carry on.")
        .def("configure",
             &configure<Sink>,
             "Changes the settings that are named; a bad one raises and changes nothing.")
        .def(
            "settings",
            [](const Sink& self) { return sink_settings_dict(self.settings()); },
            "Every setting, by name.");
}

} // namespace

void bind_topology_sink(py::module_& module)
{
    bind_sink<topology_sink_c>(module, "topology_sink_c");
    bind_sink<topology_sink_f>(module, "topology_sink_f");
    module.def("decode",
               &decode,
               "message"_a,
               py::call_guard<py::gil_scoped_release>(),
               "The Topology in a message from a sink's 'topology' port.");
    module.def("encode",
               &encode,
               "result"_a,
               py::call_guard<py::gil_scoped_release>(),
               "A Topology as the PDU that a sink would send, with all that it holds.");
}

} // namespace gr::chowliu::python
