#pragma once

#include <clocale>
#include <cstdlib>
#include <locale>
#include <string>

#include "support/catch.h"
#include "support/skip.h"
#include "support/temp_folder.h"

namespace raykiln::test {

/// For its lifetime, C and C++ have the German locale, as in a program that calls `setlocale`. Few systems
/// have that locale installed, so it is compiled from the sources in Debian's `locales` package.
class DecimalCommas {
public:
    DecimalCommas() {
        const std::string command = "localedef -i de_DE -f ISO-8859-1 '" + (folder_ / "de_DE").string() + "'";
        if (std::system(command.c_str()) != 0) {
            skip("localedef cannot make the German locale");
        }
        setenv("LOCPATH", folder_.path().c_str(), 1);
        std::locale::global(std::locale("de_DE"));
        unsetenv("LOCPATH");
        REQUIRE(std::localeconv()->decimal_point == std::string(","));
    }
    DecimalCommas(const DecimalCommas&) = delete;
    DecimalCommas& operator=(const DecimalCommas&) = delete;
    ~DecimalCommas() { std::locale::global(std::locale::classic()); }

private:
    TempFolder folder_;
};

}  // namespace raykiln::test
