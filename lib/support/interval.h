// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstdint>

namespace gr::chowliu {

using index_t = std::int64_t;

//! The samples from first up to, but without, end.
struct interval {
    index_t first = 0;
    index_t end = 0;

    index_t size() const { return end - first; }
    bool overlaps(const interval& other) const
    {
        return first < other.end && other.first < end;
    }

    template <class Archive>
    void serialize(Archive& archive)
    {
        archive(first, end);
    }
};

} // namespace gr::chowliu
