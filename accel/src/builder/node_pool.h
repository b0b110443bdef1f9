#pragma once

#include <atomic>
#include <cstddef>

#include "builder/binary_tree.h"

namespace raykiln::accel::builder {

/// Hands one task pairs of nodes, which it takes in batches from an array that all tasks share.
class NodePool {
public:
    static constexpr std::ptrdiff_t batch_size = 16;

    explicit NodePool(std::atomic<BinaryNode*>& shared) : shared_(&shared) {}

    /// A pool for another task.
    [[nodiscard]] NodePool fork() const { return NodePool(*shared_); }

    [[nodiscard]] BinaryNode* take_pair() {
        if (next_ == end_) {
            next_ = shared_->fetch_add(batch_size, std::memory_order_relaxed);
            end_ = next_ + batch_size;
        }
        next_ += 2;
        return next_ - 2;
    }

private:
    std::atomic<BinaryNode*>* shared_;
    BinaryNode* next_ = nullptr;
    BinaryNode* end_ = nullptr;
};

}  // namespace raykiln::accel::builder
