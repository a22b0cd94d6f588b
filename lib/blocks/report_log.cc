// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/report_log.h"

#include <cerrno>
#include <filesystem>
#include <stdexcept>
#include <system_error>

namespace gr::chowliu {

namespace {

bool holds_data(const std::string& path)
{
    std::error_code no_regular_file;
    return std::filesystem::file_size(path, no_regular_file) > 0 && !no_regular_file;
}

bool ends_within_a_line(const std::string& path)
{
    return holds_data(path) && std::ifstream(path).seekg(-1, std::ios::end).get() != '\n';
}

} // namespace

report_log::report_log(const std::string& path, log_mode mode) : d_path(path)
{
    if (mode == log_mode::refuse && holds_data(path)) {
        throw std::invalid_argument(
            "the log " + printable(path) +
            " exists: name another file, or set log_mode to append or overwrite");
    }
    open(mode == log_mode::overwrite ? std::ios::trunc : std::ios::app);
}

void report_log::open(std::ios::openmode mode)
{
    d_file = std::ofstream(d_path, mode);
    if (!d_file) {
        throw std::system_error(
            errno, std::generic_category(), "cannot open the log " + printable(d_path));
    }
    // A line that a crash or a full disk cut short must not spoil the next.
    if (ends_within_a_line(d_path)) {
        d_file << '\n';
    }
}

void report_log::write(const topology& report)
{
    if (!d_file) {
        open(std::ios::app);
    }
    if (!(d_file << to_json(report) + '\n' << std::flush)) {
        const int cause = errno;
        d_file.close();
        throw std::system_error(
            cause, std::generic_category(), "cannot write the log " + printable(d_path));
    }
}

} // namespace gr::chowliu
