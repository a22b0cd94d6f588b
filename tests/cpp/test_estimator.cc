// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/chowliu/estimator.h>

#include <cppunit/extensions/HelperMacros.h>

#include <algorithm>
#include <random>

namespace gr::chowliu {

class estimator_test : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(estimator_test);
    CPPUNIT_TEST(rates_match_the_closed_form);
    CPPUNIT_TEST(threads_change_nothing);
    CPPUNIT_TEST(an_interrupt_leaves_it_usable);
    CPPUNIT_TEST_SUITE_END();

    static constexpr std::ptrdiff_t samples = 70000;

    //! Each input is the one before, \p lag samples late, plus as much noise.
    template <class Sample>
    static std::vector<Sample> chain(int channels, int lag)
    {
        std::mt19937 random(1);
        std::normal_distribution<float> normal;
        std::vector<Sample> rows(channels * samples);
        auto* floats = reinterpret_cast<float*>(rows.data());
        std::generate_n(floats, rows.size() * sizeof(Sample) / sizeof(float), [&] {
            return normal(random);
        });
        for (std::size_t n = samples + lag; n < rows.size(); ++n) {
            rows[n] = (rows[n] + rows[n - samples - lag]) * std::sqrt(0.5F);
        }
        return rows;
    }

    template <class Sample>
    static topology estimate(const std::vector<Sample>& rows, const settings& options)
    {
        estimator core(static_cast<int>(rows.size() / samples),
                       std::is_same_v<Sample, float> ? sample_kind::real
                                                     : sample_kind::complex,
                       options);
        core.push(rows.data(), samples);
        core.finish();
        return core.result();
    }

    static void assert_chain(const topology& result)
    {
        CPPUNIT_ASSERT_EQUAL(result.channels - 1, static_cast<int>(result.edges.size()));
        for (const edge& link : result.edges) {
            CPPUNIT_ASSERT_EQUAL(link.a + 1, link.b);
        }
    }

public:
    // Over n links the coherence is 2^-n at every frequency.
    void rates_match_the_closed_form()
    {
        for (const method how : { method::bartlett, method::robust }) {
            settings options;
            options.method = how;
            options.segment_length = 64;
            const topology complex = estimate(chain<std::complex<float>>(4, 0), options);
            const topology real = estimate(chain<float>(4, 0), options);
            for (int links = 1; links < 4; ++links) {
                const double wanted = -std::log1p(-std::pow(2.0, -links));
                CPPUNIT_ASSERT_DOUBLES_EQUAL(wanted, complex.mi[links], 0.012);
                CPPUNIT_ASSERT_DOUBLES_EQUAL(wanted / 2, real.mi[links], 0.008);
            }
        }
    }

    void threads_change_nothing()
    {
        for (const method how : { method::bartlett, method::robust }) {
            const auto rows =
                chain<std::complex<float>>(13, how == method::robust ? 300 : 1);
            settings options;
            options.method = how;
            options.horizon = horizon_since_change;
            options.directed = true;
            options.threads = 1;
            const topology alone = estimate(rows, options);
            assert_chain(alone);
            for (const int threads : { 2, 5 }) {
                options.threads = threads;
                CPPUNIT_ASSERT(estimate(rows, options).mi == alone.mi);
            }
        }
    }

    void an_interrupt_leaves_it_usable()
    {
        const auto rows = chain<float>(5, 1000);
        estimator core(5, sample_kind::real);
        core.set_interrupt([] { throw std::runtime_error("stop"); });
        CPPUNIT_ASSERT_THROW(core.push(rows.data(), samples), std::runtime_error);

        core.set_interrupt({});
        core.push({ &rows[core.position()],
                    scalar_type::float32,
                    sample_kind::real,
                    samples - core.position(),
                    samples * sizeof(float),
                    sizeof(float) });
        core.finish();
        assert_chain(core.result());
        CPPUNIT_ASSERT(core.result().mi == estimate(rows, {}).mi);
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(estimator_test);

} // namespace gr::chowliu
