// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/source_pace.h"

#include <cppunit/extensions/HelperMacros.h>

namespace gr::chowliu {

class source_pace_test : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(source_pace_test);
    CPPUNIT_TEST(a_source_at_its_sample_rate_is_live);
    CPPUNIT_TEST(a_recording_is_not_live_at_any_other_speed);
    CPPUNIT_TEST(a_recording_slowed_to_its_sample_rate_stays_one);
    CPPUNIT_TEST(a_radio_that_overflows_is_live);
    CPPUNIT_TEST(without_a_sample_rate_nothing_is_live);
    CPPUNIT_TEST(only_a_recording_is_early);
    CPPUNIT_TEST_SUITE_END();

    static constexpr double rate = 1e6;
    source_pace::clock::time_point d_now;

    //! Delivers at \p speed times the sample rate, and then finds the queue full.
    bool is_live_after(source_pace& pace, double speed, int ms = 500, double known = rate)
    {
        for (int i = 0; i < ms; ++i) {
            d_now += std::chrono::milliseconds(1);
            pace.add(static_cast<std::int64_t>(speed * rate / 1000), known, d_now);
        }
        return pace.is_real_time();
    }

    void a_source_at_its_sample_rate_is_live()
    {
        source_pace pace(2);
        CPPUNIT_ASSERT(is_live_after(pace, 1));
        CPPUNIT_ASSERT(is_live_after(pace, 0.1, 5000));
    }

    void a_recording_is_not_live_at_any_other_speed()
    {
        for (const double speed : { 0.2, 2.0, 100.0 }) {
            source_pace pace(2);
            CPPUNIT_ASSERT(!is_live_after(pace, speed));
        }
    }

    void a_recording_slowed_to_its_sample_rate_stays_one()
    {
        source_pace pace(2);
        pace.note_time_tag();
        CPPUNIT_ASSERT(!is_live_after(pace, 3));
        CPPUNIT_ASSERT(!is_live_after(pace, 1, 100000));
    }

    void a_radio_that_overflows_is_live()
    {
        source_pace pace(2);
        pace.note_time_tag();
        CPPUNIT_ASSERT(is_live_after(pace, 0.2));
    }

    void without_a_sample_rate_nothing_is_live()
    {
        source_pace pace(2);
        CPPUNIT_ASSERT(!is_live_after(pace, 1, 500, 0));
    }

    void only_a_recording_is_early()
    {
        for (const double known : { rate, 0.0 }) {
            for (const double speed : { 1.0, 1000.0 }) {
                source_pace pace(2);
                is_live_after(pace, speed, 500, known);
                CPPUNIT_ASSERT_EQUAL(speed > 1, pace.early_until() > d_now);
            }
        }
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(source_pace_test);

} // namespace gr::chowliu
