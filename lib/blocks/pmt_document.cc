// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/pmt_document.h"

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <vector>

// Documents are trees, and from_pmt() bounds the depth of those that come from outside.
// NOLINTBEGIN(misc-no-recursion)

namespace gr::chowliu {

namespace {

// A report nests five deep.
constexpr int max_depth = 16;

bool is_real(const document& value) { return value.is_number_float(); }

bool is_s32(const document& value)
{
    return value.is_number_integer() && value >= INT32_MIN && value <= INT32_MAX;
}

pmt::pmt_t array_to_pmt(const document& array)
{
    const std::size_t size = array.size();
    if (size > 0 && std::all_of(array.begin(), array.end(), is_real)) {
        return pmt::init_f64vector(size, array.get<std::vector<double>>());
    }
    if (size > 0 && std::all_of(array.begin(), array.end(), is_s32)) {
        return pmt::init_s32vector(size, array.get<std::vector<std::int32_t>>());
    }
    pmt::pmt_t vector = pmt::make_vector(size, pmt::PMT_NIL);
    for (std::size_t i = 0; i < size; ++i) {
        pmt::vector_set(vector, i, to_pmt(array[i]));
    }
    return vector;
}

pmt::pmt_t object_to_pmt(const document& object)
{
    // A dict grows at its front.
    pmt::pmt_t dict = pmt::make_dict();
    for (auto item = object.rbegin(); item != object.rend(); ++item) {
        dict = pmt::dict_add(dict, pmt::intern(item.key()), to_pmt(item.value()));
    }
    return dict;
}

document read(const pmt::pmt_t& value, int depth);

document read_dict(pmt::pmt_t rest, int depth)
{
    document object = document::object();
    for (; pmt::is_pair(rest); rest = pmt::cdr(rest)) {
        const pmt::pmt_t item = pmt::car(rest);
        if (!pmt::is_pair(item) || !pmt::is_symbol(pmt::car(item))) {
            throw std::invalid_argument("a dict has a key that is no symbol");
        }
        object[pmt::symbol_to_string(pmt::car(item))] = read(pmt::cdr(item), depth + 1);
    }
    return object;
}

document read_sequence(pmt::pmt_t value, int depth)
{
    document array = document::array();
    if (pmt::is_pair(value)) {
        for (; pmt::is_pair(value); value = pmt::cdr(value)) {
            array.push_back(read(pmt::car(value), depth + 1));
        }
        if (!pmt::is_null(value)) {
            array.push_back(read(value, depth + 1));
        }
        return array;
    }
    const pmt::pmt_t tuple = pmt::to_tuple(value);
    for (std::size_t i = 0; i < pmt::length(value); ++i) {
        array.push_back(read(pmt::tuple_ref(tuple, i), depth + 1));
    }
    return array;
}

document read(const pmt::pmt_t& value, int depth)
{
    if (depth > max_depth) {
        throw std::invalid_argument("values are nested too deeply");
    }
    if (pmt::is_null(value)) {
        return nullptr;
    }
    if (pmt::is_bool(value)) {
        return pmt::to_bool(value);
    }
    if (pmt::is_integer(value)) {
        return pmt::to_long(value);
    }
    if (pmt::is_uint64(value)) {
        return pmt::to_uint64(value);
    }
    if (pmt::is_real(value)) {
        return pmt::to_double(value);
    }
    if (pmt::is_symbol(value)) {
        return pmt::symbol_to_string(value);
    }
    if (pmt::is_f64vector(value)) {
        return pmt::f64vector_elements(value);
    }
    if (pmt::is_f32vector(value)) {
        return pmt::f32vector_elements(value);
    }
    if (pmt::is_s32vector(value)) {
        return pmt::s32vector_elements(value);
    }
    if (pmt::is_dict(value)) {
        return read_dict(value, depth);
    }
    if (pmt::is_pair(value) || pmt::is_tuple(value) || pmt::is_vector(value)) {
        return read_sequence(value, depth);
    }
    throw std::invalid_argument("a value is no real number, symbol, sequence or dict");
}

} // namespace

pmt::pmt_t to_pmt(const document& value)
{
    if (value.is_object()) {
        return object_to_pmt(value);
    }
    if (value.is_array()) {
        return array_to_pmt(value);
    }
    if (value.is_string()) {
        return pmt::intern(value.get_ref<const std::string&>());
    }
    if (value.is_boolean()) {
        return pmt::from_bool(value.get<bool>());
    }
    if (value.is_number_integer()) {
        return pmt::from_long(value.get<long>());
    }
    return value.is_number() ? pmt::from_double(value.get<double>()) : pmt::PMT_NIL;
}

document from_pmt(const pmt::pmt_t& value) { return read(value, 0); }

} // namespace gr::chowliu

// NOLINTEND(misc-no-recursion)
