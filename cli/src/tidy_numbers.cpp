#include "tidy_numbers.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "option_values.h"

namespace raykiln::cli {
namespace {

double with_digits(double value, int digits) {
    return parse_number<double>(fmt::format("{:.{}g}", value, digits)).value_or(value);
}

bool is_float(double value) {
    return std::abs(value) <= std::numeric_limits<float>::max() && static_cast<float>(value) == value;
}

}  // namespace

double tidy(double value) {
    // A far coordinate such as 4157222.25 is a float by chance, and its shortest form would be 4157222.2.
    constexpr int most_written_digits = 12;
    if (!is_float(value) || with_digits(value, most_written_digits) == value) {
        return value;
    }
    return parse_number<double>(fmt::to_string(static_cast<float>(value))).value_or(value);
}

double tidy(double value, double extent) {
    if (is_float(value)) {
        return tidy(value);
    }
    // A vast ground or a stray face makes the extent large, but the rest of the scene no less exact.
    constexpr double largest_extent = 1024;
    const double error =
        std::min({std::abs(value), extent, largest_extent}) * std::numeric_limits<float>::epsilon() / 2;
    for (int digits = 1; digits < std::numeric_limits<double>::max_digits10; ++digits) {
        if (const double rounded = with_digits(value, digits); std::abs(rounded - value) <= error) {
            return rounded;
        }
    }
    return value;
}

}  // namespace raykiln::cli
