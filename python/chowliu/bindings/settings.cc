// SPDX-License-Identifier: GPL-3.0-or-later
#include "settings.h"

#include <pybind11/stl.h>

#include <algorithm>
#include <limits>
#include <type_traits>

namespace py = pybind11;

namespace gr::chowliu::python {

namespace {

//! Bounded, since a mistaken argument may be a whole recording.
std::string shown(py::handle value)
{
    return py::module_::import("reprlib").attr("repr")(value).cast<std::string>();
}

bool is_text(py::handle value)
{
    return py::isinstance<py::str>(value) || py::isinstance<py::bytes>(value);
}

//! Turns the value of one keyword into a setting, or raises an error that names both.
class converter
{
public:
    converter(const char* name, const settings& so_far) : d_name(name), d_so_far(so_far)
    {
    }

    template <class Number>
    void convert(py::handle value, Number& number) const
    {
        if (PyIndex_Check(value.ptr()) == 0) {
            // 1e6 is a natural way to write a number of samples.
            const py::float_ real(cast<double>(value, "an integer"));
            if (!real.attr("is_integer")().template cast<bool>()) {
                throw py::value_error(complaint(value, "a whole number"));
            }
        }
        const py::int_ whole(py::reinterpret_borrow<py::object>(value));
        using limits = std::numeric_limits<Number>;
        if (whole < py::int_(limits::min()) || whole > py::int_(limits::max())) {
            throw py::value_error(
                complaint(value, "a number within +-" + std::to_string(limits::max())));
        }
        number = whole.cast<Number>();
    }

    void convert(py::handle value, bool& flag) const
    {
        flag = cast<bool>(value, "True or False");
    }

    void convert(py::handle value, double& number) const
    {
        number = cast<double>(value, "a number");
    }

    void convert(py::handle value, method& chosen) const
    {
        chosen = parse_method(cast<std::string>(value, "'robust' or 'bartlett'"));
    }

    void convert(py::handle value, std::string& label) const
    {
        if (py::isinstance(value, py::module_::import("numbers").attr("Number"))) {
            label = py::str(value);
        } else if (py::isinstance<py::str>(value)) {
            label = cast<std::string>(value, "valid text");
        } else {
            throw py::type_error(complaint(value, "a str"));
        }
    }

    void convert(py::handle value, band& range) const
    {
        const py::list ends = two_items(value, "(low, high)");
        convert(ends[0], range.first);
        convert(ends[1], range.second);
    }

    void convert(py::handle value, node_pair& pair) const
    {
        const py::list ends = two_items(value, "(a, b)");
        pair = { channel_number(ends[0], d_so_far.labels),
                 channel_number(ends[1], d_so_far.labels) };
    }

    template <class Item>
    void convert(py::handle value, std::vector<Item>& list) const
    {
        // Labels and delays go by position, and a set would shuffle them.
        constexpr bool ordered =
            std::is_same_v<Item, std::string> || std::is_integral_v<Item>;
        if (py::isinstance<py::dict>(value) || (ordered && PyAnySet_Check(value.ptr()))) {
            throw py::type_error(complaint(value, "a list"));
        }
        list.clear();
        for (const py::handle item : items(value, "a list")) {
            convert(item, list.emplace_back());
        }
    }

private:
    std::string complaint(py::handle value, const std::string& wanted) const
    {
        return std::string(d_name) + ": got " + shown(value) + " in place of " + wanted;
    }

    template <class Value>
    Value cast(py::handle value, const char* wanted) const
    {
        try {
            return value.cast<Value>();
        } catch (const py::cast_error&) {
            throw py::type_error(complaint(value, wanted));
        }
    }

    py::list items(py::handle value, const std::string& wanted) const
    {
        if (is_text(value) || !py::isinstance<py::iterable>(value)) {
            throw py::type_error(complaint(value, wanted));
        }
        return py::reinterpret_borrow<py::object>(value);
    }

    py::list two_items(py::handle value, const std::string& form) const
    {
        const std::string wanted = "a pair; give a list of them, as [" + form + "]";
        py::list ends = items(value, wanted);
        if (ends.size() != 2) {
            throw py::value_error(complaint(value, wanted));
        }
        return ends;
    }

    const char* d_name;
    const settings& d_so_far;
};

template <class Value>
py::object to_python(const Value& value)
{
    return py::cast(value);
}

py::object to_python(method value) { return py::str(to_string(value)); }

void refuse_unknown(const py::dict& keywords, const std::vector<std::string>& callers)
{
    py::list names;
    settings::for_each_field([&](const char* name, auto, auto) { names.append(name); });
    names.attr("extend")(callers);
    for (const auto& keyword : keywords) {
        if (names.contains(keyword.first)) {
            continue;
        }
        const py::list close = py::module_::import("difflib").attr("get_close_matches")(
            py::str(keyword.first), names, 1);
        throw py::type_error(
            "there is no setting " + shown(keyword.first) +
            (close.empty() ? "; the settings are " +
                                 py::str(", ").attr("join")(names).cast<std::string>()
                           : "; did you mean " + shown(close[0]) + "?"));
    }
}

py::list setting_fields()
{
    const settings defaults;
    py::list fields;
    settings::for_each_field([&](const char* name, auto member, const char* description) {
        fields.append(py::make_tuple(name, to_python(defaults.*member), description));
    });
    return fields;
}

} // namespace

settings settings_from(const py::dict& keywords,
                       settings base,
                       const std::vector<std::string>& callers)
{
    refuse_unknown(keywords, callers);
    const settings defaults;
    // The list has labels before the edges that may be given by label.
    settings::for_each_field([&](const char* name, auto member, const char*) {
        if (!keywords.contains(name)) {
            return;
        }
        const py::object value = keywords[name];
        if (value.is_none()) {
            base.*member = defaults.*member;
        } else {
            converter(name, base).convert(value, base.*member);
        }
    });
    return base;
}

py::dict to_dict(const settings& values)
{
    py::dict keywords;
    settings::for_each_field([&](const char* name, auto member, const char*) {
        keywords[name] = to_python(values.*member);
    });
    return keywords;
}

std::int64_t whole_number(const char* keyword, py::handle value)
{
    std::int64_t number = 0;
    converter(keyword, {}).convert(value, number);
    return number;
}

int channel_number(py::handle name, const std::vector<std::string>& labels)
{
    if (!py::isinstance<py::str>(name)) {
        int number = 0;
        converter("an input's number or label", {}).convert(name, number);
        return number;
    }
    const std::string label = py::str(name);
    const auto matches = std::count(labels.begin(), labels.end(), label);
    if (matches != 1) {
        throw py::value_error((matches == 0 ? "no input is" : "several inputs are") +
                              std::string(" labelled ") + shown(name) +
                              (labels.empty()
                                   ? "; set labels, or give its number"
                                   : "; the labels are " + shown(py::cast(labels))));
    }
    return static_cast<int>(std::find(labels.begin(), labels.end(), label) -
                            labels.begin());
}

void bind_settings(py::module_& module)
{
    module.attr("MAX_CHANNELS") = max_channels;
    module.attr("MAX_DELAY") = max_delay;
    module.def("setting_fields",
               &setting_fields,
               "The (name, default, description) of every setting.");
}

} // namespace gr::chowliu::python
