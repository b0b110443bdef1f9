#include "fuzz/targets.h"
#include "support/catch.h"

namespace raykiln::test::fuzz {
namespace {

TEST_CASE("Each fuzz target accepts its seeds, and refuses nonsense", "[fuzz]") {
    for (const Target& target : all_targets()) {
        const Inputs seeds = target.seeds();
        CAPTURE(target.name);
        CHECK((!seeds.empty() && !target.run("?")));
        for (std::size_t seed = 0; seed < seeds.size(); ++seed) {
            CAPTURE(seed);
            CHECK(target.run(seeds[seed]));
        }
    }
}

TEST_CASE("What the fuzzers once found stays fixed", "[fuzz]") {
    for (const Target& target : all_targets()) {
        const Inputs findings = findings_of(target);
        for (std::size_t finding = 0; finding < findings.size(); ++finding) {
            CAPTURE(target.name, finding);
            CHECK_NOTHROW(target.run(findings[finding]));
        }
    }
}

}  // namespace
}  // namespace raykiln::test::fuzz
