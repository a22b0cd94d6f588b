// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/chowliu/topology.h>

namespace gr::chowliu {

/*!
 * \brief The one list of a result's fields, which JSON, messages and Python all follow.
 *
 * for_each(visit) calls visit(name, member pointer, description) on each field.
 */
template <class Record>
struct fields_of;

template <>
struct fields_of<flag> {
    template <class Visitor>
    static void for_each(Visitor&& visit)
    {
        visit("channels", &flag::channels, "The inputs concerned, ascending.");
        visit("sample", &flag::sample, "Where in the stream it last happened.");
        visit("values", &flag::values, "Numbers whose meaning depends on the flag.");
    }
};

template <>
struct fields_of<pair_spectra> {
    template <class Visitor>
    static void for_each(Visitor&& visit)
    {
        using self = pair_spectra;
        visit("segment_length", &self::segment_length, "Samples in a segment.");
        visit("is_complex", &self::is_complex, "Whether the inputs are complex.");
        visit("sample_rate", &self::sample_rate, "Samples a second; 0 when unknown.");
        visit("segments", &self::segments, "Independent segments in the averages.");
        visit("removed_delay", &self::removed_delay, "Samples by which b was advanced.");
        visit("power_a", &self::power_a, "Spectral density of a.");
        visit("power_b", &self::power_b, "Spectral density of b.");
        visit("coherency", &self::coherency, "Complex coherency of the aligned inputs.");
    }
};

template <>
struct fields_of<rival> {
    template <class Visitor>
    static void for_each(Visitor&& visit)
    {
        visit("a", &rival::a, "The input with the lower number.");
        visit("b", &rival::b, "The input with the higher number.");
        visit("mi", &rival::mi, "Mutual-information rate, nats a sample.");
        visit("margin", &rival::margin, "By which the edge outweighs it, nats a sample.");
        visit("margin_error", &rival::margin_error, "Standard error of margin.");
        visit("given", &rival::given, "An input on the tree's path from a to b.");
        visit("partial_mi", &rival::partial_mi, "What is left of mi once that is known.");
        visit("partial_coherence",
              &rival::partial_coherence,
              "The same by frequency; empty at detail 'edges'.");
    }
};

template <>
struct fields_of<edge> {
    template <class Visitor>
    static void for_each(Visitor&& visit)
    {
        visit("a", &edge::a, "The input with the lower number.");
        visit("b", &edge::b, "The input with the higher number.");
        visit("mi", &edge::mi, "Mutual-information rate, nats a sample.");
        visit("mi_error", &edge::mi_error, "Standard error of mi.");
        visit("confidence", &edge::confidence, "That the edge belongs to the forest.");
        visit("lag", &edge::lag, "Whole samples by which b trails a.");
        visit("delay", &edge::delay, "The lag to a fraction of a sample.");
        visit("frequency_offset",
              &edge::frequency_offset,
              "By which b's carrier is above a's.");
        visit("drift_ppm", &edge::drift_ppm, "Growth of the delay per million samples.");
        visit("source", &edge::source, "a or b, where the data shows a direction.");
        visit("rival", &edge::rival, "The pair that comes closest to replacing it.");
        visit("spectra", &edge::spectra, "Seen from a; absent at detail 'edges'.");
    }
};

template <>
struct fields_of<topology> {
    template <class Visitor>
    static void for_each(Visitor&& visit)
    {
        using self = topology;
        visit("channels", &self::channels, "The number of inputs.");
        visit("labels", &self::labels, "A name for each input; its number by default.");
        visit("method", &self::method, "'robust' or 'bartlett'.");
        visit("is_complex", &self::is_complex, "Whether the inputs are complex.");
        visit("sample_rate", &self::sample_rate, "Samples a second; 0 when unknown.");
        visit("segment_length", &self::segment_length, "Samples in a segment.");
        visit("first_sample", &self::first_sample, "Where in the stream it starts.");
        visit("samples", &self::samples, "Samples of each input, from first_sample on.");
        visit("evidence_age", &self::evidence_age, "Samples since all links were heard.");
        visit("final", &self::final, "Whether the stream has ended.");
        visit("time", &self::time, "The radio's time of the newest sample, in seconds.");
        visit("center_frequency", &self::center_frequency, "The radio's tuning, in Hz.");
        visit("confidence", &self::confidence, "That the whole forest is right.");
        visit("more_samples", &self::more_samples, "About how many would make it sure.");
        visit("flags", &self::flags, "What deserves attention, by code.");
        visit("latent",
              &self::latent,
              "The forest with hidden nodes, numbered from channels; empty if none.");
        visit("latent_confidence", &self::latent_confidence, "That latent is right.");
        visit("source_bands",
              &self::source_bands,
              "Frequency ranges in which one of several common sources is alone.");
        visit("edges", &self::edges, "The links between inputs, ordered by (a, b).");
        visit("mi", &self::mi, "The MI rates of all pairs, nats a sample.");
    }
};

} // namespace gr::chowliu
