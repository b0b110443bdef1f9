# OpenImageIO as the target `raykiln_openimageio`. Debian's own CMake package names an OpenCV folder and a set of
# programs that its development package does not install, so the libraries are found directly.
find_path(OPENIMAGEIO_INCLUDE_DIR OpenImageIO/imageio.h REQUIRED)
find_library(OPENIMAGEIO_LIBRARY OpenImageIO REQUIRED)
find_library(OPENIMAGEIO_UTIL_LIBRARY OpenImageIO_Util REQUIRED)
find_package(fmt REQUIRED)
find_package(Imath REQUIRED)

if(NOT TARGET raykiln_openimageio)
  add_library(raykiln_openimageio INTERFACE IMPORTED GLOBAL)
  target_include_directories(raykiln_openimageio INTERFACE ${OPENIMAGEIO_INCLUDE_DIR})
  target_link_libraries(raykiln_openimageio INTERFACE ${OPENIMAGEIO_LIBRARY} ${OPENIMAGEIO_UTIL_LIBRARY}
    Imath::Imath fmt::fmt)
endif()
