#pragma once

#include <array>
#include <cmath>
#include <cstddef>

namespace raykiln::accel {

/// A sum of up to `Capacity` doubles without rounding error, kept as non-overlapping parts in ascending order
/// (Shewchuk 1997, "Adaptive precision floating-point arithmetic and fast robust geometric predicates").
template <std::size_t Capacity>
class ExactSum {
public:
    /// Grow-Expansion of section 2.4, dropping zeros.
    void add(double value) {
        if (value == 0) {
            return;
        }
        std::size_t kept = 0;
        for (std::size_t i = 0; i < size_; ++i) {
            const double sum = value + parts_[i];
            const double absorbed = sum - value;
            const double error = (value - (sum - absorbed)) + (parts_[i] - absorbed);
            value = sum;
            if (error != 0) {
                parts_[kept++] = error;
            }
        }
        if (value != 0) {
            parts_[kept++] = value;
        }
        size_ = kept;
    }

    /// Counts as two values.
    void add_product(double a, double b) {
        const double product = a * b;
        add(std::fma(a, b, -product));
        add(product);
    }

    /// Counts as four values.
    void add_product(double a, double b, double c) {
        const double product = a * b;
        add_product(std::fma(a, b, -product), c);
        add_product(product, c);
    }

    /// Close to the sum, and of exactly its sign.
    [[nodiscard]] double estimate() const {
        double sum = 0;
        for (std::size_t i = 0; i < size_; ++i) {
            sum += parts_[i];
        }
        return sum == 0 && size_ > 0 ? parts_[size_ - 1] : sum;
    }

private:
    std::array<double, Capacity> parts_;
    std::size_t size_ = 0;
};

}  // namespace raykiln::accel
