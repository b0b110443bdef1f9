#pragma once

#include <span>
#include <vector>

namespace raykiln {

[[nodiscard]] double sum_of_roots(std::span<const double> squares);

/// A density over [0, 1) that is learnt in rounds, after Lepage 1978, "A new algorithm for adaptive
/// multidimensional integration". Unlike his, it keeps the edges of earlier rounds. A new grid of equally
/// likely bins would merge the ends of two narrow peaks with the gap between them, and so lose their light.
/// It is nowhere below a tenth.
class EmissionDensity {
public:
    struct Sample {
        double place = 0;
        /// One over the density.
        double weight = 1;
    };

    /// `u` is in [0, 1].
    [[nodiscard]] Sample sample(double u) const;

    /// Takes the sum of the squared values that samples have had in each of some equal *bins* of `u`.
    void learn(std::span<const double> squares);

private:
    struct Knot {
        double u = 0;
        double place = 0;
    };

    /// The density is even between them.
    std::vector<Knot> knots_{{0, 0}, {1, 1}};
};

}  // namespace raykiln
