// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <algorithm>
#include <iterator>

namespace gr::chowliu {

//! The value that would stand at \p rank, from 0, were the range sorted. Reorders it.
template <class Iterator>
auto select_rank(Iterator first, Iterator last, std::ptrdiff_t rank)
{
    std::nth_element(first, first + rank, last);
    return first[rank];
}

//! The lower median of a range that is not empty. Reorders it.
template <class Iterator>
auto median(Iterator first, Iterator last)
{
    return select_rank(first, last, (std::distance(first, last) - 1) / 2);
}

//! The lower median of a copy.
template <class Container>
auto median(Container values)
{
    return median(values.begin(), values.end());
}

} // namespace gr::chowliu
