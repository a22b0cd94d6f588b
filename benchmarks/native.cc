// SPDX-License-Identifier: GPL-3.0-or-later

// The part of benchmark.py that runs without Python. It prints its answer as JSON.
#include "machine.h"

#include <gnuradio/chowliu/estimator.h>

#include <hwy/targets.h>
#include <spdlog/fmt/fmt.h>

#include <filesystem>
#include <fstream>
#include <iostream>

namespace {

using namespace gr::chowliu;

constexpr const char* usage = "usage: chowliu_benchmark best|avx2 machine LENGTH\n"
                              "       chowliu_benchmark best|avx2 estimate FILE CHANNELS "
                              "METHOD LENGTH\n";

void describe_machine(int length)
{
    fmt::print(R"({{"target": "{}", "flops": {}, "fft_rate": {}}})",
               benchmark::target_name(),
               benchmark::peak_flops(),
               benchmark::fft_rate(length));
}

//! \p path holds complex floats, one channel after the other.
void time_estimate(const std::string& path, int channels, const settings& chosen)
{
    const auto bytes = static_cast<std::streamsize>(std::filesystem::file_size(path));
    std::vector<std::complex<float>> rows(bytes / sizeof(std::complex<float>));
    std::ifstream(path, std::ios::binary)
        .read(reinterpret_cast<char*>(rows.data()), bytes);

    topology result;
    const double seconds = benchmark::best_seconds([&] {
        estimator core(channels, sample_kind::complex, chosen);
        core.push(rows.data(), static_cast<std::int64_t>(rows.size()) / channels);
        core.finish();
        result = core.result();
    });
    std::string edges;
    for (const edge& link : result.edges) {
        edges += fmt::format("{}[{}, {}]", edges.empty() ? "" : ", ", link.a, link.b);
    }
    fmt::print(R"({{"seconds": {}, "edges": [{}]}})", seconds, edges);
}

} // namespace

int main(int argc, char** argv)
{
    const std::vector<std::string> words(argv + 1, argv + argc);
    if (!words.empty() && words[0] == "avx2") {
        hwy::DisableTargets(HWY_AVX2 - 1); // better targets have lower bits
    }
    if (words.size() == 3 && words[1] == "machine") {
        describe_machine(std::stoi(words[2]));
    } else if (words.size() == 6 && words[1] == "estimate") {
        settings chosen;
        chosen.method = parse_method(words[4]);
        chosen.segment_length = std::stoi(words[5]);
        chosen.threads = 1;
        time_estimate(words[2], std::stoi(words[3]), chosen);
    } else {
        std::cerr << usage;
        return 2;
    }
}
