# What `cmake --install` puts in place. docs/install.md lists it.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/raykiln)
set(installed_layers accel)

if(NOT RAYKILN_ACCEL_ONLY)
  list(APPEND installed_layers scene io renderer engine)

  # The program also finds libraries that were built from outside the system's folders.
  set_target_properties(render PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON RAYKILN_SHIPS_COMPANIONS ON)
  install(TARGETS render)
  install(DIRECTORY scenes/ DESTINATION ${CMAKE_INSTALL_DATADIR}/raykiln/scenes
    FILES_MATCHING PATTERN *.bmt PATTERN src EXCLUDE)
  install(FILES README.md CHANGELOG.md CONTRIBUTING.md TYPE DOC)
  install(DIRECTORY docs TYPE DOC)
  install(DIRECTORY examples TYPE DOC FILES_MATCHING PATTERN *.cpp)

  configure_file(cli/render.1.in render.1 @ONLY)
  file(ARCHIVE_CREATE OUTPUT ${PROJECT_BINARY_DIR}/render.1.gz PATHS ${PROJECT_BINARY_DIR}/render.1
    FORMAT raw COMPRESSION GZip COMPRESSION_LEVEL 9)
  install(FILES ${PROJECT_BINARY_DIR}/render.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

# One export for each layer, so that a user of one needs only that one's dependencies.
foreach(layer IN LISTS installed_layers)
  install(TARGETS raykiln_${layer} EXPORT raykiln_${layer} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT raykiln_${layer} NAMESPACE raykiln:: FILE raykiln-${layer}-targets.cmake DESTINATION ${package_folder})
  install(DIRECTORY ${layer}/include/ TYPE INCLUDE PATTERN internal EXCLUDE)
endforeach()

configure_file(cmake/raykiln-config.cmake.in raykiln-config.cmake @ONLY)
write_basic_package_version_file(raykiln-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/raykiln-config.cmake ${PROJECT_BINARY_DIR}/raykiln-config-version.cmake
  DESTINATION ${package_folder})
