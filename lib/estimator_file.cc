// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimator_state.h"

#include "support/refuse.h"

#include <boost/crc.hpp>
#include <cereal/archives/portable_binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>

#include <sstream>

// A saved state is a signature, a format version, the length and CRC-32 of the rest, and
// then every serialize() list from estimator::impl down. Changing any of those lists, or
// the order of an enum in them, takes a new version and a way to read the old one.

namespace cereal {

template <class Archive, class Scalar>
void archive_floats(Archive& archive, Scalar* values, std::int64_t count)
{
    archive(binary_data(static_cast<Scalar*>(values),
                        static_cast<std::size_t>(count) * sizeof(Scalar)));
}

template <class Archive, class Dense>
std::enable_if_t<std::is_base_of_v<Eigen::PlainObjectBase<Dense>, Dense>>
serialize(Archive& archive, Dense& values)
{
    std::int64_t rows = values.rows();
    std::int64_t columns = values.cols();
    archive(rows, columns);
    values.resize(rows, columns);
    archive_floats(archive, values.data(), values.size());
}

} // namespace cereal

namespace gr::chowliu {

template <class Archive>
void serialize(Archive& archive, settings& options)
{
    settings::for_each_field(
        [&](const char* /*name*/, auto field, const char* /*description*/) {
            archive(options.*field);
        });
}

template <class Archive>
void serialize(Archive& archive, flag& raised)
{
    archive(raised.channels, raised.sample, raised.values);
}

template <class Archive>
void serialize(Archive& archive, timestamp& time)
{
    archive(time.seconds, time.fraction);
}

template <class Archive>
void serialize(Archive& archive, stream_event& event)
{
    archive(event.channel, event.time, event.sample_rate, event.center_frequency);
}

namespace {

constexpr std::string_view signature = "gr-chowliu state\n";
constexpr std::uint32_t format_version = 1;

std::uint32_t checksum(const std::string& bytes)
{
    boost::crc_32_type crc;
    crc.process_bytes(bytes.data(), bytes.size());
    return crc.checksum();
}

//! Reads in pieces, so that a damaged length allocates no more than the stream holds.
std::string read_up_to(std::istream& stream, std::uint64_t length)
{
    constexpr std::uint64_t piece = 1 << 24;
    std::string bytes;
    while (stream && bytes.size() < length) {
        const std::size_t had = bytes.size();
        bytes.resize(had + std::min(piece, length - had));
        stream.read(&bytes[had], static_cast<std::streamsize>(bytes.size() - had));
        bytes.resize(had + stream.gcount());
    }
    return bytes;
}

} // namespace

void estimator::save(std::ostream& stream) const
{
    impl& self = *d_impl;
    std::ostringstream contents;
    cereal::PortableBinaryOutputArchive archive(contents);
    archive(channels(), kind(), self.options);
    archive(self);
    const std::string bytes = contents.str();

    stream << signature;
    cereal::PortableBinaryOutputArchive header(stream);
    header(format_version, static_cast<std::uint64_t>(bytes.size()), checksum(bytes));
    if (!stream.write(bytes.data(), static_cast<std::streamsize>(bytes.size()))) {
        throw std::runtime_error("the estimator's state could not be written");
    }
}

estimator estimator::load(std::istream& stream)
try {
    if (read_up_to(stream, signature.size()) != signature) {
        refuse("this is not a saved gr-chowliu estimator");
    }
    std::uint32_t version = 0;
    std::uint64_t length = 0;
    std::uint32_t expected = 0;
    cereal::PortableBinaryInputArchive header(stream);
    header(version, length, expected);
    if (version != format_version) {
        refuse("the saved state has format version {}, but this release reads version {}",
               version,
               format_version);
    }
    std::istringstream contents([&] {
        std::string bytes = read_up_to(stream, length);
        if (bytes.size() != length) {
            refuse("the saved state is damaged: it is cut short at {} of {} bytes",
                   bytes.size(),
                   length);
        }
        if (checksum(bytes) != expected) {
            refuse("the saved state is damaged: its checksum does not match");
        }
        return bytes;
    }());

    cereal::PortableBinaryInputArchive archive(contents);
    int channels = 0;
    sample_kind kind{};
    chowliu::settings options;
    archive(channels, kind, options);
    estimator loaded(channels, kind, options);
    impl& self = *loaded.d_impl;
    archive(self);
    return loaded;
} catch (const cereal::Exception&) {
    refuse("the saved state is damaged: it is cut short");
}

} // namespace gr::chowliu
