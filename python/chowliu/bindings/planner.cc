// SPDX-License-Identifier: GPL-3.0-or-later
#include "network.h"

#include <gnuradio/chowliu/planner.h>

#include <pybind11/stl.h>

namespace py = pybind11;

namespace gr::chowliu::python {
namespace {

template <class Model>
std::pair<std::int64_t, int> plan_for(const Model& model, double delta)
{
    const py::gil_scoped_release unlocked;
    const plan needed = samples_needed(model, delta);
    return { needed.samples, needed.segment_length };
}

} // namespace

void bind_planner(py::module_& module)
{
    module.def("plan_for_network", [](shared_network& model, double delta) {
        const auto lock = model.claim();
        return plan_for<network>(model, delta);
    });
    module.def("plan_for_pilot", &plan_for<topology>);
    module.def("plan_for_outline",
               [](int channels,
                  const py::object& dtype,
                  double weakest_snr_db,
                  std::optional<double> strongest_snr_db,
                  int taps,
                  double delta) {
                   return plan_for(network_outline{ channels,
                                                    simulated_kind(dtype),
                                                    weakest_snr_db,
                                                    strongest_snr_db,
                                                    taps },
                                   delta);
               });
}

} // namespace gr::chowliu::python
