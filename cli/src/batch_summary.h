#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <string>

#include "console.h"
#include "raykiln/engine/batch.h"

namespace raykiln::cli {

/// Sums up the pictures of a job, without keeping their pixels.
class BatchSummary {
public:
    void add(const JobResult& picture);

    [[nodiscard]] bool has_unfinished() const { return has_unfinished_; }
    /// The sums of the measurements, with the last picture's tree.
    [[nodiscard]] const JobResult& total() const { return total_; }

    void say(const BatchResult& result, const Console& console) const;

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::size_t written_ = 0;
    std::filesystem::path first_;
    std::filesystem::path last_;
    /// Each is empty once two pictures have differed in it.
    std::string sampling_;
    std::string lighting_;
    bool has_unfinished_ = false;
    JobResult total_;
};

}  // namespace raykiln::cli
