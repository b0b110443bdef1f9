#include "trace/hit_collector.h"

#include <algorithm>
#include <stdexcept>
#include <tuple>

namespace raykiln::accel {
namespace {

/// The order of hits along a ray, with a miss last.
auto rank_of(const Hit& hit) { return std::tuple(hit.t, hit.instance, hit.face); }

}  // namespace

HitCollector::HitCollector(Faces faces, std::size_t rays, std::size_t most_hits)
    : faces_(faces), most_hits_(most_hits), last_of_ray_(rays, no_entry) {
    if (most_hits == 0) {
        throw std::invalid_argument("the limit on the hits of a ray is 0");
    }
}

bool HitCollector::add(std::size_t ray, const Hit& hit) {
    std::size_t nearer = 0;
    bool is_new = true;
    // Without a limit there is nothing to count, and `finish` drops the repeats.
    for (std::size_t i = last_of_ray_[ray]; i != no_entry && most_hits_ != no_hit_limit;
         i = entries_[i].previous) {
        nearer += rank_of(entries_[i].hit) < rank_of(hit) ? 1 : 0;
        is_new = is_new && rank_of(entries_[i].hit) != rank_of(hit);
    }
    if (is_new) {
        entries_.push_back({hit, last_of_ray_[ray]});
        last_of_ray_[ray] = entries_.size() - 1;
    }
    return nearer + 1 >= most_hits_;
}

void HitCollector::finish(std::span<Hit> ends, std::vector<RayHit>& hits) const {
    hits.clear();
    for (std::size_t ray = 0; ray < last_of_ray_.size(); ++ray) {
        if (last_of_ray_[ray] == no_entry) {
            continue;
        }
        const std::size_t first = hits.size();
        for (std::size_t i = last_of_ray_[ray]; i != no_entry; i = entries_[i].previous) {
            if (rank_of(entries_[i].hit) <= rank_of(ends[ray])) {
                hits.push_back({ray, entries_[i].hit});
            }
        }
        const auto rank = [](const RayHit& entry) { return rank_of(entry.hit); };
        const std::span own = std::span(hits).subspan(first);
        std::sort(own.begin(), own.end(),
                  [&](const RayHit& a, const RayHit& b) { return rank(a) < rank(b); });
        const auto count = static_cast<std::size_t>(std::unique(own.begin(), own.end()) - own.begin());
        hits.resize(first + std::min(count, most_hits_));
        if (count >= most_hits_) {
            ends[ray] = {};
        }
    }
}

}  // namespace raykiln::accel
