# Installs the headers and the package for find_package(pprim). `cpack` makes an archive of the same.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/pprim)

install(DIRECTORY include/thrustx TYPE INCLUDE)
install(TARGETS pprim pprim_everywhere EXPORT pprim-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT pprim-targets NAMESPACE pprim:: DESTINATION ${package_dir})

write_basic_package_version_file(pprim-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/pprim-config.cmake cmake/distributed.cmake "${PROJECT_BINARY_DIR}/pprim-config-version.cmake"
        DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  include(CPack)
endif()
