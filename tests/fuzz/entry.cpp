// libFuzzer's way in: FUZZ_TARGET=NAME fuzzer CORPUS_FOLDER [FLAG...], or with files to replay.

#include <cstdint>
#include <cstdlib>
#include <iostream>

#include "fuzz/targets.h"
#include "support/temp_folder.h"

namespace raykiln::test::fuzz {
namespace {

/// Without one, it lists them all and exits.
const Target& choose_target() {
    const char* name = std::getenv("FUZZ_TARGET");
    for (const Target& target : all_targets()) {
        if (name != nullptr && target.name == name) {
            return target;
        }
    }
    for (const Target& target : all_targets()) {
        std::cout << target.name << '\n';
    }
    std::exit(name == nullptr ? EXIT_SUCCESS : EXIT_FAILURE);
}

const Target& chosen_target() {
    static const Target& target = choose_target();
    return target;
}

void plant_seeds(const Target& target, const std::filesystem::path& corpus) {
    int count = 0;
    for (const Inputs& inputs : {target.seeds(), findings_of(target)}) {
        for (const std::string& input : inputs) {
            write_file(corpus / ("seed-" + std::to_string(++count)), input);
        }
    }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
    const Target& target = chosen_target();
    if (*argc > 1 && std::filesystem::is_directory((*argv)[1])) {
        plant_seeds(target, (*argv)[1]);
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    chosen_target().run({reinterpret_cast<const char*>(data), size});
    return 0;
}
// NOLINTEND(readability-identifier-naming)

}  // namespace raykiln::test::fuzz
