// SPDX-License-Identifier: GPL-3.0-or-later
#include "kernels/readout_kernels.h"
#include "kernels/targets.h"
#include "spectra/segmenter.h"

#include <cppunit/extensions/HelperMacros.h>
#include <hwy/targets.h>

#include <iostream>
#include <random>

namespace gr::chowliu {

//! Holds every build of the kernels that this processor can run against plain loops.
class kernels_test : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(kernels_test);
    CPPUNIT_TEST(cross_multiply_matches_a_plain_loop);
    CPPUNIT_TEST(segments_match_a_plain_dft);
    CPPUNIT_TEST(information_matches_plain_logarithms);
    CPPUNIT_TEST(a_turn_matches_plain_phasors);
    CPPUNIT_TEST_SUITE_END();

    using cdouble = std::complex<double>;

    std::mt19937 d_random{ 1 };
    thread_pool d_pool{ 2 };

    float draw() { return std::normal_distribution<float>()(d_random); }

    template <class Check>
    static void on_every_target(Check check)
    {
        for (const auto target : hwy::SupportedAndGeneratedTargets()) {
            std::cout << ' ' << hwy::TargetName(target) << std::flush;
            hwy::SetSupportedTargetsForTest(target);
            check();
        }
        hwy::SetSupportedTargetsForTest(0);
    }

    static void assert_close(cdouble wanted, cdouble got, double tolerance)
    {
        CPPUNIT_ASSERT_DOUBLES_EQUAL(wanted.real(), got.real(), tolerance);
        CPPUNIT_ASSERT_DOUBLES_EQUAL(wanted.imag(), got.imag(), tolerance);
    }

    struct record {
        history samples;
        front_end inputs;
        segment_spectra block;
    };

    record transformed(int channels, const frequency_grid& grid, int segments)
    {
        const segmentation cut(channels, grid, method::bartlett);
        record made{ { channels, grid.is_complex }, { cut, alignment(channels) }, {} };
        const index_t length = made.samples.prepare(cut.span(segments));
        for (int channel = 0; channel < channels; ++channel) {
            std::generate_n(made.samples.write_position(channel),
                            length * made.samples.width(),
                            [&] { return draw(); });
        }
        made.samples.commit(length);
        made.inputs.gains.assign(channels, 1);
        segmenter(cut).transform(
            made.samples, made.inputs, { 0, length }, made.block, d_pool);
        return made;
    }

    void check_products(int channels, int segments)
    {
        const frequency_grid grid{ 20, true };
        const record made = transformed(channels, grid, segments);
        const segment_spectra& block = made.block;
        pair_table<float> sums(channels, grid);
        block.cross_multiply(block.all(), sums, true, d_pool);
        block.cross_multiply({ 0, 1 }, sums, false, d_pool);
        for (int a = 0; a < channels; ++a) {
            for (int b = a; b < channels; ++b) {
                Eigen::ArrayXcd wanted = Eigen::ArrayXcd::Zero(grid.bins());
                for (int segment = 0; segment <= segments; ++segment) {
                    wanted += (block.spectrum(a, segment % segments).conjugate() *
                               block.spectrum(b, segment % segments))
                                  .cast<cdouble>();
                }
                const pair_sums alone =
                    block.sums(a, b, block.all()) + block.sums(a, b, { 0, 1 });
                const float* row = sums.row(a, b);
                for (int bin = 0; bin < grid.bins(); ++bin) {
                    assert_close(wanted[bin],
                                 { row[bin], row[grid.padded_bins() + bin] },
                                 2e-4 * segments);
                    assert_close(
                        wanted[bin], { alone(bin, 0), alone(bin, 1) }, 2e-4 * segments);
                }
            }
        }
    }

    void check_dft(const frequency_grid& grid)
    {
        constexpr int segments = 19;
        const record made = transformed(2, grid, segments);
        for (int segment = 0; segment < segments; ++segment) {
            const index_t first = index_t{ segment } * grid.length;
            const float* x =
                made.samples.read(1, { first, first + grid.length }, nullptr);
            const Eigen::ArrayXcf got = made.block.spectrum(1, segment);
            for (int bin = 0; bin < grid.bins(); bin += 1 + grid.length / 40) {
                cdouble wanted;
                for (index_t n = 0; n < grid.length; ++n) {
                    wanted +=
                        (grid.is_complex ? cdouble(x[2 * n], x[2 * n + 1]) : x[n]) *
                        std::polar(1.0,
                                   -two_pi * static_cast<double>(bin * n) / grid.length);
                }
                assert_close(wanted, got[bin], 1e-4);
            }
        }
    }

public:
    void cross_multiply_matches_a_plain_loop()
    {
        on_every_target([&] {
            for (const int channels : { 2, 3, 4, 5, 6, 7, 9, 17 }) {
                for (const int segments : { 1, 6, 33 }) {
                    check_products(channels, segments);
                }
            }
        });
    }

    void segments_match_a_plain_dft()
    {
        on_every_target([&] {
            for (const int length : { 4, 15, 16, 64, 250, 256, 512, 1024 }) {
                check_dft({ length, true });
                check_dft({ length, false });
            }
        });
    }

    void information_matches_plain_logarithms()
    {
        constexpr int bins = 3 * group_bins;
        std::vector<float> row(std::size_t{ 2 } * bins);
        std::vector<float> weights(bins);
        double wanted = 0;
        for (int bin = 0; bin < bins; ++bin) {
            const cfloat value = std::polar(std::tanh(std::abs(draw())), draw());
            row[bin] = value.real();
            row[bins + bin] = value.imag();
            weights[bin] = std::abs(draw());
            wanted -= weights[bin] * std::log1p(-std::norm(cdouble(value)));
        }
        on_every_target([&] {
            CPPUNIT_ASSERT_DOUBLES_EQUAL(
                wanted,
                kernels::information(row.data(), weights.data(), bins, nullptr),
                1e-5 * wanted);
        });
    }

    void a_turn_matches_plain_phasors()
    {
        on_every_target([&] {
            const frequency_grid grid{ 30, true };
            record made = transformed(2, grid, 3);
            const Eigen::ArrayXcf before = made.block.spectrum(0, 2);
            const track change{ 0.4, 0.01, 0.1 };
            made.block.turn(0, made.block.all(), change);
            const double delay = change.delay + change.drift * grid.length;
            for (int bin = 0; bin < grid.bins(); ++bin) {
                const double cycles = grid.frequency(bin) * delay - change.phase;
                assert_close(cdouble(before[bin]) * std::polar(1.0, two_pi * cycles),
                             made.block.spectrum(0, 2)[bin],
                             1e-4);
            }
        });
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(kernels_test);

} // namespace gr::chowliu
