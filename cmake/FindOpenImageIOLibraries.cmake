# Defines the target OpenImageIOLibraries::all. Debian's own CMake package for OpenImageIO names an OpenCV folder and
# programs that its development package does not install, so the libraries are found directly.
find_path(OPENIMAGEIO_INCLUDE_DIR OpenImageIO/imageio.h)
find_library(OPENIMAGEIO_LIBRARY OpenImageIO)
find_library(OPENIMAGEIO_UTIL_LIBRARY OpenImageIO_Util)
find_package(fmt QUIET)
find_package(Imath QUIET)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(OpenImageIOLibraries
  REQUIRED_VARS OPENIMAGEIO_LIBRARY OPENIMAGEIO_UTIL_LIBRARY OPENIMAGEIO_INCLUDE_DIR fmt_FOUND Imath_FOUND)

if(OpenImageIOLibraries_FOUND AND NOT TARGET OpenImageIOLibraries::all)
  add_library(OpenImageIOLibraries::all INTERFACE IMPORTED)
  target_include_directories(OpenImageIOLibraries::all INTERFACE ${OPENIMAGEIO_INCLUDE_DIR})
  target_link_libraries(OpenImageIOLibraries::all INTERFACE
    ${OPENIMAGEIO_LIBRARY} ${OPENIMAGEIO_UTIL_LIBRARY} Imath::Imath fmt::fmt)
endif()
