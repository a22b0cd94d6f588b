// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "conditioning/history.h"
#include "support/thread_pool.h"

#include <gnuradio/chowliu/settings.h>

#include <functional>

namespace gr::chowliu {

//! What the estimator lends to each of its steps.
struct workspace {
    const history& samples;
    const settings& options;
    thread_pool& pool;
    const std::function<void()>& poll; //!< may be empty, and may throw

    int channels() const { return samples.channels(); }
    bool is_robust() const { return options.method == method::robust; }
};

} // namespace gr::chowliu
