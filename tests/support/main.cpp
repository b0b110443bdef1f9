// The main function of every test program. It gives Catch2 2 the skipped state of Catch2 3, and records each
// test's outcome in the file that RAYKILN_TEST_RECORD names, for count_results.cmake.

#define CATCH_CONFIG_RUNNER
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>
#include <utility>

#include "support/catch.h"
#include "support/skip.h"

#if CATCH_VERSION_MAJOR >= 3
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#endif

namespace raykiln::test {
namespace {

struct Outcomes {
    std::uint64_t passed = 0;
    std::uint64_t failed = 0;
    std::uint64_t skipped = 0;
    /// Of the running test; empty unless it is skipped.
    std::string reason{};
};

Outcomes outcomes;

#if CATCH_VERSION_MAJOR >= 3
using Listener = Catch::EventListenerBase;
#else
using Listener = Catch::TestEventListenerBase;

/// Catch2's own summary would count the skipped tests as passed.
class SkipAwareReporter : public Catch::ConsoleReporter {
public:
    using ConsoleReporter::ConsoleReporter;

    void testRunEnded(const Catch::TestRunStats& stats) override {
        if (outcomes.skipped == 0) {
            ConsoleReporter::testRunEnded(stats);
            return;
        }
        stream << std::string(CATCH_CONFIG_CONSOLE_WIDTH - 1, '=')
               << "\ntest cases: " << stats.totals.testCases.total() << " | " << outcomes.passed
               << " passed | " << outcomes.failed << " failed | " << outcomes.skipped << " skipped\n\n";
    }
};

CATCH_REGISTER_REPORTER("console-with-skips", SkipAwareReporter)
#endif

class Recorder : public Listener {
public:
    using Listener::Listener;

    void testCaseEnded(const Catch::TestCaseStats& stats) override {
        const std::string reason = std::exchange(outcomes.reason, {});
        if (stats.totals.testCases.failed > 0) {
            ++outcomes.failed;
            record_ << "failed\n";
        } else if (!reason.empty()) {
            ++outcomes.skipped;
            record_ << "skipped: " << reason << '\n';
        } else {
            ++outcomes.passed;
            record_ << "passed\n";
        }
        record_.flush();
    }

private:
    static std::ofstream open_record() {
        const char* const path = std::getenv("RAYKILN_TEST_RECORD");
        return path != nullptr ? std::ofstream(path) : std::ofstream();
    }

    std::ofstream record_ = open_record();
};

CATCH_REGISTER_LISTENER(Recorder)

}  // namespace

void skip(const std::string& reason) {
    const bool is_first = outcomes.reason.empty();
    if (is_first) {
        outcomes.reason = Catch::getResultCapture().getCurrentTestName() + " (" + reason + ')';
    }
#if CATCH_VERSION_MAJOR >= 3
    SKIP(reason);
    std::abort();  // SKIP throws.
#else
    if (is_first) {
        std::cout << "SKIPPED: " << outcomes.reason << '\n';
    }
    throw Catch::TestFailureException();  // It ends the test, but fails nothing.
#endif
}

void mark_skipped(const std::string& reason) {
    try {
        skip(reason);
    } catch (...) {
        return;
    }
}

}  // namespace raykiln::test

int main(int argc, char** argv) {
    Catch::Session session;
#if CATCH_VERSION_MAJOR < 3
    session.configData().reporterName = "console-with-skips";
#endif
    const int code = session.run(argc, argv);
    const raykiln::test::Outcomes& outcomes = raykiln::test::outcomes;
    if (outcomes.skipped > 0 && outcomes.passed + outcomes.failed == 0) {
        return RAYKILN_ALL_SKIPPED;
    }
    return code == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
