// SPDX-License-Identifier: GPL-3.0-or-later
#include <pybind11/pybind11.h>

namespace py = pybind11;

namespace gr::chowliu::python {

// Each is defined in the file of its name.
void bind_settings(py::module_& module);
void bind_results(py::module_& module);
void bind_estimator(py::module_& module);
void bind_network(py::module_& module);
void bind_planner(py::module_& module);
void bind_topology_sink(py::module_& module);
void bind_tree_source(py::module_& module);

} // namespace gr::chowliu::python

PYBIND11_MODULE(_native, module)
{
    using namespace gr::chowliu::python;

    // The blocks derive from classes that GNU Radio binds.
    py::module_::import("gnuradio.gr");

    module.attr("__version__") = CHOWLIU_VERSION;

    // A class comes before the functions whose signatures name it.
    bind_settings(module);
    bind_results(module);
    bind_estimator(module);
    bind_network(module);
    bind_planner(module);
    bind_topology_sink(module);
    bind_tree_source(module);
}
