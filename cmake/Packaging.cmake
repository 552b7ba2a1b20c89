# What an install has besides the binaries. Nothing in it names the prefix, so it can be moved.
include(CMakePackageConfigHelpers)

install(DIRECTORY include/gpubin TYPE INCLUDE)

set(config_dir "${CMAKE_INSTALL_LIBDIR}/cmake/gpubin")
install(EXPORT gpubin NAMESPACE gpubin:: FILE gpubinTargets.cmake DESTINATION "${config_dir}")
write_basic_package_version_file(gpubinConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/gpubinConfig.cmake cmake/gpubinFunctions.cmake
  "${PROJECT_BINARY_DIR}/gpubinConfigVersion.cmake" DESTINATION "${config_dir}")

file(RELATIVE_PATH include_from_library "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
foreach(package gpubin gpubin-hooks)
  configure_file(cmake/${package}.pc.in ${package}.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/${package}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The gpubin developers")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
  # These are opened at run time, so dpkg-shlibdeps does not see them.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libarchive13 | libarchive13t64")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libhsa-runtime64-1, libcuda1")
  include(CPack)
endif()
