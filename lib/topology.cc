// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/chowliu/topology.h>

#include "support/refuse.h"

#include <algorithm>

namespace gr::chowliu {

pair_spectra topology::pair(int a, int b) const
{
    for (const edge& link : edges) {
        if (link.a != std::min(a, b) || link.b != std::max(a, b)) {
            continue;
        }
        if (!link.spectra) {
            refuse(
                R"(this result carries no spectra; set detail to "spectra" or "matrix")");
        }
        return link.a == a ? *link.spectra : link.spectra->reversed();
    }
    refuse("({}, {}) is not an edge, and a result keeps the spectra of its edges alone; "
           "spectra() has every pair",
           a,
           b);
}

} // namespace gr::chowliu
