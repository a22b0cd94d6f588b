// SPDX-License-Identifier: GPL-3.0-or-later
#include <cppunit/BriefTestProgressListener.h>
#include <cppunit/TestResult.h>
#include <cppunit/extensions/TestFactoryRegistry.h>
#include <cppunit/ui/text/TestRunner.h>

// Loading GNU Radio starts ControlPort's threads in Thrift, which is not instrumented.
extern "C" __attribute__((visibility("default"))) const char*
__tsan_default_suppressions()
{
    return "race:libthrift\n";
}

// Runs every registered suite, or the one suite or test named by the argument.
int main(int argc, char** argv)
{
    CppUnit::TextUi::TestRunner runner;
    CppUnit::BriefTestProgressListener progress;
    runner.eventManager().addListener(&progress);
    runner.addTest(CppUnit::TestFactoryRegistry::getRegistry().makeTest());
    return runner.run(argc > 1 ? argv[1] : "", false, true, false) ? 0 : 1;
}
