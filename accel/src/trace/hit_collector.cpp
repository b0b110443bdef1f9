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
    const std::size_t previous = last_of_ray_[ray];
    last_of_ray_[ray] = entries_.size();
    entries_.push_back({hit, previous, previous == no_entry ? 1 : entries_[previous].count + 1});
    if (entries_.back().count < most_hits_) {
        return false;
    }
    scratch_.clear();
    return list_hits(ray, hit, scratch_) >= most_hits_;
}

std::size_t HitCollector::list_hits(std::size_t ray, const Hit& end, std::vector<RayHit>& hits) const {
    const auto first = std::ssize(hits);
    for (std::size_t i = last_of_ray_[ray]; i != no_entry; i = entries_[i].previous) {
        if (rank_of(entries_[i].hit) <= rank_of(end)) {
            hits.push_back({ray, entries_[i].hit});
        }
    }
    std::sort(hits.begin() + first, hits.end(),
              [](const RayHit& a, const RayHit& b) { return rank_of(a.hit) < rank_of(b.hit); });
    hits.erase(std::unique(hits.begin() + first, hits.end()), hits.end());
    return hits.size() - first;
}

void HitCollector::finish(std::span<Hit> ends, std::vector<RayHit>& hits) const {
    hits.clear();
    for (std::size_t ray = 0; ray < last_of_ray_.size(); ++ray) {
        if (last_of_ray_[ray] == no_entry) {
            continue;
        }
        if (const std::size_t count = list_hits(ray, ends[ray], hits); count >= most_hits_) {
            hits.resize(hits.size() - (count - most_hits_));
            ends[ray] = {};
        }
    }
}

}  // namespace raykiln::accel
