#include "tree.h"

#include <stdexcept>

namespace raykiln::accel {

void require_room_for_blocks(std::size_t count) {
    if (count > max_blocks) {
        throw std::invalid_argument(
            "the tree would pass the limit of 32 GiB, which holds about 400 million triangles");
    }
}

}  // namespace raykiln::accel
