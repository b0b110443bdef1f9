#include "embree_scene.h"

#include <fmt/format.h>

#include <array>
#include <stdexcept>

#include "stopwatch.h"

namespace raykiln::bench {
namespace {

using ScenePointer = std::shared_ptr<RTCSceneTy>;

std::string device_configuration(const EmbreeSettings& settings) {
    std::string text =
        fmt::format("threads={},hugepages=1,frequency_level=simd{}", settings.threads, settings.simd_bits);
    if (settings.isa != accel::best_isa()) {
        text += settings.isa == accel::Isa::avx2 ? ",max_isa=avx2" : ",max_isa=sse4.2";
    }
    return text;
}

void throw_on_error(RTCDevice device) {
    if (const RTCError error = rtcGetDeviceError(device); error != RTC_ERROR_NONE) {
        throw std::runtime_error(fmt::format("Embree failed with error {}", static_cast<int>(error)));
    }
}

ScenePointer new_scene(RTCDevice device, RTCBuildQuality quality) {
    ScenePointer scene(rtcNewScene(device), rtcReleaseScene);
    rtcSetSceneBuildQuality(scene.get(), quality);
    return scene;
}

void hand_over(RTCGeometry geometry, RTCScene scene) {
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene, geometry);
    rtcReleaseGeometry(geometry);
}

ScenePointer build_mesh(RTCDevice device, const Workload& workload, RTCBuildQuality quality) {
    ScenePointer scene = new_scene(device, quality);
    RTCGeometry mesh = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetGeometryBuildQuality(mesh, quality);
    rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, workload.positions.data(),
                               0, 3 * sizeof(float), workload.positions.size() / 3 - 1);
    rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, workload.indices.data(), 0,
                               3 * sizeof(std::uint32_t), workload.indices.size() / 3);
    hand_over(mesh, scene.get());
    rtcCommitScene(scene.get());
    return scene;
}

ScenePointer build_instances(RTCDevice device, RTCScene mesh, const Workload& workload,
                             RTCBuildQuality quality) {
    ScenePointer scene = new_scene(device, quality);
    for (const accel::Transform& placement : workload.placements) {
        RTCGeometry instance = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_INSTANCE);
        rtcSetGeometryInstancedScene(instance, mesh);
        rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_ROW_MAJOR, placement.data());
        hand_over(instance, scene.get());
    }
    rtcCommitScene(scene.get());
    return scene;
}

}  // namespace

EmbreeScene::EmbreeScene(const Workload& workload, const EmbreeSettings& settings)
    : description_(fmt::format("{} simd{}", std::array{"LOW", "MEDIUM", "HIGH"}.at(settings.quality),
                               settings.simd_bits)) {
    RTCDevice device = rtcNewDevice(device_configuration(settings).c_str());
    throw_on_error(device);
    device_.reset(device, rtcReleaseDevice);
    const auto count_bytes = [](void* total, ssize_t change, bool /*post*/) {
        *static_cast<std::atomic<std::ptrdiff_t>*>(total) += change;
        return true;
    };
    rtcSetDeviceMemoryMonitorFunction(device, count_bytes, &bytes_);

    build_seconds_ = seconds_for([&] {
        scene_ = build_mesh(device, workload, settings.quality);
        if (!workload.placements.empty()) {
            scene_ = build_instances(device, scene_.get(), workload, settings.quality);
        }
    });
    throw_on_error(device);
}

}  // namespace raykiln::bench
