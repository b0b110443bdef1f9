find_package(OpenEXR 3.1 REQUIRED)
find_package(OpenImageIOLibraries REQUIRED)
pkg_check_modules(libwebp REQUIRED IMPORTED_TARGET libwebp libwebpdemux)

raykiln_add_companion(raykiln-images MODULE
  SOURCES exr_header.cpp openimageio.cpp webp.cpp
  LIBRARIES raykiln::scene OpenEXR::OpenEXRCore OpenImageIOLibraries::all PkgConfig::libwebp
)
raykiln_optimize_less(raykiln-images -O2)
