// SPDX-License-Identifier: GPL-3.0-or-later
#include "results.h"
#include "settings.h"

#include <gnuradio/chowliu/estimator.h>

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <sstream>

namespace py = pybind11;

namespace gr::chowliu::python {

namespace {

// Quick enough for Ctrl-C to feel instant, and rare enough that taking the GIL is free.
constexpr std::chrono::milliseconds signal_interval{ 50 };

scalar_type scalar_of(const py::dtype& dtype)
{
    const auto by_size = [&](std::initializer_list<scalar_type> types) {
        py::ssize_t size = 1;
        for (const scalar_type type : types) {
            if (size == dtype.itemsize()) {
                return type;
            }
            size *= 2;
        }
        throw py::type_error("the estimator cannot read this dtype in place");
    };
    using type = scalar_type;
    switch (dtype.kind()) {
    case 'i':
        return by_size({ type::int8, type::int16, type::int32, type::int64 });
    case 'u':
        return by_size({ type::uint8, type::uint16, type::uint32, type::uint64 });
    case 'f':
        return dtype.itemsize() == 4 ? type::float32 : type::float64;
    case 'c':
        return dtype.itemsize() == 8 ? type::float32 : type::float64;
    default:
        return by_size({});
    }
}

//! \p samples is as _samples.py hands it on: a third axis holds adjacent I and Q.
sample_view view_of(const py::array& samples)
{
    const py::dtype dtype = samples.dtype();
    const bool is_complex = dtype.kind() == 'c' || samples.ndim() == 3;
    return { samples.data(),
             scalar_of(dtype),
             is_complex ? sample_kind::complex : sample_kind::real,
             samples.shape(1),
             samples.strides(0),
             samples.strides(1) };
}

[[noreturn]] void raise_os_error(int code, const std::string& path)
{
    const py::gil_scoped_acquire locked;
    errno = code == 0 ? EIO : code;
    PyErr_SetFromErrnoWithFilename(PyExc_OSError, path.c_str());
    throw py::error_already_set();
}

/*!
 * \brief An estimator that works without the GIL, and lets Python's signal handlers run.
 *
 * The Python class that owns it keeps other threads out.
 */
class interruptible
{
public:
    explicit interruptible(estimator core) : d_core(std::move(core))
    {
        d_core.set_interrupt([this] { poll(); });
    }
    interruptible(const interruptible&) = delete;
    interruptible& operator=(const interruptible&) = delete;

    const estimator& core() const { return d_core; }

    template <class Job>
    auto run(Job&& job)
    {
        if (d_in_handler) {
            throw std::runtime_error(
                "a signal handler cannot use the Estimator that it interrupted");
        }
        d_polled = clock::now();
        const py::gil_scoped_release unlocked;
        return job(d_core);
    }

    void push(const py::array& samples)
    {
        const sample_view view = view_of(samples);
        if (samples.shape(0) != d_core.channels()) {
            throw py::value_error("the array needs one row for each channel");
        }
        run([&](estimator& core) { core.push(view); });
    }

private:
    using clock = std::chrono::steady_clock;

    void poll()
    {
        if (clock::now() - d_polled < signal_interval) {
            return;
        }
        const py::gil_scoped_acquire locked;
        d_in_handler = true;
        const bool raised = PyErr_CheckSignals() != 0;
        d_in_handler = false;
        d_polled = clock::now();
        if (raised) {
            throw py::error_already_set();
        }
    }

    estimator d_core;
    clock::time_point d_polled;
    bool d_in_handler = false;
};

using owner = std::unique_ptr<interruptible>;

template <class Method>
auto running(Method method)
{
    return [method](interruptible& self) { return self.run(std::mem_fn(method)); };
}

owner create(int channels, bool is_complex, const py::dict& keywords)
{
    const auto kind = is_complex ? sample_kind::complex : sample_kind::real;
    return std::make_unique<interruptible>(
        estimator(channels, kind, settings_from(keywords)));
}

void note(interruptible& self,
          py::handle channel,
          std::optional<std::pair<std::int64_t, double>> time,
          std::optional<double> sample_rate,
          std::optional<double> center_frequency)
{
    stream_event event{ {}, {}, sample_rate, center_frequency };
    if (!channel.is_none()) {
        event.channel = channel_number(channel, self.core().settings().labels);
    }
    if (time) {
        event.time = timestamp{ time->first, time->second };
    }
    self.run([&](estimator& core) { core.note(event); });
}

labelled_spectra spectra_of(interruptible& self)
{
    std::vector<std::string> labels = self.core().settings().labels;
    for (auto input = static_cast<int>(labels.size()); input < self.core().channels();
         ++input) {
        labels.push_back(std::to_string(input));
    }
    return { self.run(std::mem_fn(&estimator::spectra)), std::move(labels) };
}

void configure(interruptible& self, const py::dict& keywords)
{
    const settings changed = settings_from(keywords, self.core().settings());
    self.run([&](estimator& core) { core.configure(changed); });
}

void save(interruptible& self, const std::string& path)
{
    self.run([&](const estimator& core) {
        std::ofstream file(path, std::ios::binary);
        try {
            core.save(file);
            file.close();
        } catch (const std::exception&) {
            if (file) {
                throw;
            }
        }
        if (!file) {
            raise_os_error(errno, path);
        }
    });
}

owner load(const std::string& path)
{
    const py::gil_scoped_release unlocked;
    std::ifstream file(path, std::ios::binary);
    file.peek(); // a folder opens, and fails only when it is read
    if (file.fail()) {
        raise_os_error(errno, path);
    }
    return std::make_unique<interruptible>(estimator::load(file));
}

py::bytes dumps(interruptible& self)
{
    return self.run([](const estimator& core) {
        std::ostringstream stream;
        core.save(stream);
        return stream.str();
    });
}

owner loads(const std::string& state)
{
    const py::gil_scoped_release unlocked;
    std::istringstream stream(state);
    return std::make_unique<interruptible>(estimator::load(stream));
}

} // namespace

void bind_estimator(py::module_& module)
{
    using self_type = interruptible;
    py::class_<self_type>(module, "EstimatorCore", "What chowliu.Estimator is built on.")
        .def(py::init(&create))
        .def("channels", [](const self_type& self) { return self.core().channels(); })
        .def("position", [](const self_type& self) { return self.core().position(); })
        .def("is_complex",
             [](const self_type& self) {
                 return self.core().kind() == sample_kind::complex;
             })
        .def("settings",
             [](const self_type& self) { return to_dict(self.core().settings()); })
        .def("push", &self_type::push)
        .def("note", &note)
        .def("finish", running(&estimator::finish))
        .def("reset", running(&estimator::reset))
        .def("restart", running(&estimator::restart))
        .def("configure", &configure)
        .def("result", running(&estimator::result))
        .def("report", running(&estimator::report))
        .def("spectra", &spectra_of)
        .def("sibling",
             [](self_type& self) {
                 return std::make_unique<self_type>(
                     self.run(std::mem_fn(&estimator::sibling)));
             })
        .def("merge",
             [](self_type& self, const self_type& other) {
                 self.run([&](estimator& core) { core.merge(other.core()); });
             })
        .def("save", &save)
        .def_static("load", &load)
        .def("dumps", &dumps)
        .def_static("loads", &loads);
}

} // namespace gr::chowliu::python
