// SPDX-License-Identifier: GPL-3.0-or-later
#include "report/topology_json.h"

#include "report/consistency.h"
#include "report/fields.h"

#include <gnuradio/chowliu/report.h>

#include <limits>
#include <stdexcept>
#include <type_traits>

namespace gr::chowliu {

namespace {

// A report nests five deep. The bound keeps a damaged file from exhausting the stack.
constexpr int max_depth = 32;

using complex_vector = std::vector<std::complex<float>>;

// Members of one struct, so that the overloads may call each other in any order.
struct writer {
    template <class Value>
    static document write(const Value& value)
    {
        if constexpr (std::is_arithmetic_v<Value>) {
            return value;
        } else {
            document fields = document::object();
            fields_of<Value>::for_each([&](const char* name, auto member, const char*) {
                fields[name] = write(value.*member);
            });
            return fields;
        }
    }

    static document write(const std::string& value) { return value; }
    static document write(method value) { return to_string(value); }

    template <class Value>
    static document write(const std::optional<Value>& value)
    {
        return value ? write(*value) : document();
    }

    template <class Value>
    static document write(const std::pair<Value, Value>& value)
    {
        return document::array({ value.first, value.second });
    }

    template <class Value>
    static document write(const std::vector<Value>& values)
    {
        document::array_t items;
        items.reserve(values.size());
        for (const Value& value : values) {
            items.push_back(write(value));
        }
        return items;
    }

    static document write(const complex_vector& values)
    {
        const auto* parts = reinterpret_cast<const float*>(values.data());
        return document::array_t(parts, parts + 2 * values.size());
    }

    static document write(const flag_map& flags)
    {
        document fields = document::object();
        for (const auto& [code, raised] : flags) {
            fields[to_string(code)] = write(raised);
        }
        return fields;
    }
};

void expect(bool holds, const char* kind)
{
    if (!holds) {
        throw std::invalid_argument(std::string("must be ") + kind);
    }
}

template <class Integer>
bool fits(const document& item)
{
    using limits = std::numeric_limits<Integer>;
    if (item.is_number_unsigned()) {
        return item.get<std::uint64_t>() <= std::uint64_t{ limits::max() };
    }
    return item.is_number_integer() && item.get<std::int64_t>() >= limits::min() &&
           item.get<std::int64_t>() <= limits::max();
}

struct reader {
    template <class Value>
    static void read_field(const document& fields, const std::string& name, Value& value)
    {
        const auto item = fields.find(name);
        if (item == fields.end()) {
            return;
        }
        try {
            read(*item, value);
        } catch (const std::invalid_argument& error) {
            throw std::invalid_argument(name + ": " + error.what());
        }
    }

    template <class Value>
    static void read(const document& item, Value& value)
    {
        if constexpr (std::is_floating_point_v<Value>) {
            // JSON has no NaN, and writes it as null.
            expect(item.is_number() || item.is_null(), "a number");
            value = item.is_null() ? std::numeric_limits<Value>::quiet_NaN()
                                   : item.get<Value>();
        } else if constexpr (std::is_integral_v<Value>) {
            expect(fits<Value>(item), "an integer in range");
            value = item.get<Value>();
        } else {
            expect(item.is_object(), "an object");
            fields_of<Value>::for_each([&](const char* name, auto member, const char*) {
                read_field(item, name, value.*member);
            });
        }
    }

    static void read(const document& item, bool& value)
    {
        expect(item.is_boolean(), "true or false");
        value = item.get<bool>();
    }

    static void read(const document& item, std::string& value)
    {
        expect(item.is_string(), "text");
        value = item.get<std::string>();
    }

    static void read(const document& item, method& value)
    {
        std::string name;
        read(item, name);
        value = parse_method(name);
    }

    template <class Value>
    static void read(const document& item, std::optional<Value>& value)
    {
        if (!item.is_null()) {
            read(item, value.emplace());
        }
    }

    template <class Value>
    static void read(const document& item, std::pair<Value, Value>& value)
    {
        expect(item.is_array() && item.size() == 2, "a list of pairs");
        read(item[0], value.first);
        read(item[1], value.second);
    }

    template <class Value>
    static void read(const document& items, std::vector<Value>& values)
    {
        expect(items.is_array() || items.is_null(), "a list");
        values.reserve(items.size());
        for (const document& item : items) {
            read(item, values.emplace_back());
        }
    }

    static void read(const document& items, complex_vector& values)
    {
        std::vector<float> parts;
        read(items, parts);
        expect(parts.size() % 2 == 0, "real and imaginary parts in turn");
        for (std::size_t i = 0; i < parts.size(); i += 2) {
            values.emplace_back(parts[i], parts[i + 1]);
        }
    }

    static void read(const document& fields, flag_map& flags)
    {
        expect(fields.is_object() || fields.empty(), "an object");
        for (const auto& item : fields.items()) {
            read_field(fields, item.key(), flags[parse_flag_code(item.key())]);
        }
    }
};

void check_schema(const document& fields)
{
    int schema = 0;
    reader::read_field(fields, "schema", schema);
    if (schema < 1) {
        throw std::invalid_argument("it has no schema version");
    }
    if (schema > schema_version) {
        throw std::invalid_argument("its schema is " + std::to_string(schema) +
                                    ", and this release reads up to " +
                                    std::to_string(schema_version) +
                                    "; upgrade gr-chowliu");
    }
}

std::invalid_argument unreadable(const std::string& cause)
{
    return std::invalid_argument("cannot read the report: " + printable(cause));
}

} // namespace

document to_document(const topology& result)
{
    document fields = { { "schema", schema_version } };
    document written = writer::write(result);
    for (const auto& item : written.items()) {
        fields[item.key()] = std::move(item.value());
    }
    return fields;
}

topology from_document(const document& fields)
{
    try {
        check_schema(fields);
        topology result;
        reader::read(fields, result);
        check_consistency(result);
        return result;
    } catch (const std::invalid_argument& error) {
        throw unreadable(error.what());
    }
}

std::string to_json(const topology& result, int indent)
{
    document fields = to_document(result);
    for (const auto& [code, raised] : result.flags) {
        fields["flags"][to_string(code)]["message"] = flag_message(result, code);
    }
    // ASCII survives any terminal and any editor's guess at the encoding.
    return fields.dump(indent, ' ', true, document::error_handler_t::replace);
}

topology from_json(const std::string& text)
{
    const auto bound_depth = [](int depth, document::parse_event_t, const document&) {
        if (depth > max_depth) {
            throw unreadable("it is nested too deeply");
        }
        return true;
    };
    try {
        return from_document(document::parse(text, bound_depth));
    } catch (const document::exception& error) {
        throw unreadable(error.what());
    }
}

} // namespace gr::chowliu
