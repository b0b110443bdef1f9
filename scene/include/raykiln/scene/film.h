#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace raykiln {

/// Pixels from the top left of the image, with the ends excluded.
struct PixelWindow {
    int x0 = 0;
    int y0 = 0;
    int x1 = 0;
    int y1 = 0;

    [[nodiscard]] int width() const { return x1 - x0; }
    [[nodiscard]] int height() const { return y1 - y0; }
    [[nodiscard]] std::size_t area() const {
        return static_cast<std::size_t>(width()) * static_cast<std::size_t>(height());
    }
    friend bool operator==(const PixelWindow&, const PixelWindow&) = default;
};

/// The most samples that a pixel takes: a float counts exactly up to here.
inline constexpr std::uint32_t max_samples = 1U << 24;

/// A pixel's whole state, which an EXR file stores without loss.
struct FilmPixel {
    /// Linear RGB and alpha.
    std::array<float, 4> mean{};
    /// The sum of squared deviations from the mean, for RGB.
    std::array<float, 3> m2{};
    float count = 0;

    /// Welford 1962, "Note on a method for calculating corrected sums of squares and products".
    void add(const std::array<float, 4>& sample) {
        count += 1;
        for (std::size_t c = 0; c < mean.size(); ++c) {
            const float deviation = sample[c] - mean[c];
            mean[c] += deviation / count;
            if (c < m2.size()) {
                m2[c] += deviation * (sample[c] - mean[c]);
            }
        }
    }

    friend bool operator==(const FilmPixel&, const FilmPixel&) = default;
};

/// The pixels of a window of an image.
class Film {
public:
    explicit Film(const PixelWindow& window) : window_(window), pixels_(window.area()) {}

    [[nodiscard]] const PixelWindow& window() const { return window_; }

    /// Row by row from the top.
    [[nodiscard]] std::span<FilmPixel> pixels() { return pixels_; }
    [[nodiscard]] std::span<const FilmPixel> pixels() const { return pixels_; }

    /// In the coordinates of the whole image.
    [[nodiscard]] FilmPixel& at(int x, int y) { return pixels_[index(x, y)]; }
    [[nodiscard]] const FilmPixel& at(int x, int y) const { return pixels_[index(x, y)]; }

private:
    [[nodiscard]] std::size_t index(int x, int y) const {
        return static_cast<std::size_t>(y - window_.y0) * static_cast<std::size_t>(window_.width()) +
               static_cast<std::size_t>(x - window_.x0);
    }

    PixelWindow window_;
    std::vector<FilmPixel> pixels_;
};

}  // namespace raykiln
