# `cmake --install`, the CMake package for find_package(hopstage), and the Debian packages.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS hopstage COMPONENT runtime)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT runtime OPTIONAL)

foreach(layer schema stages server)
  set_target_properties(hopstage_${layer} PROPERTIES EXPORT_NAME ${layer})
  add_library(hopstage::${layer} ALIAS hopstage_${layer})
  install(TARGETS hopstage_${layer} EXPORT hopstage ARCHIVE COMPONENT dev)
endforeach()
install(DIRECTORY schema stages server ${generated}/ DESTINATION include/hopstage COMPONENT dev
        FILES_MATCHING PATTERN "*.hpp" PATTERN "*.def" PATTERN "*.inc")

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/hopstage)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/hopstage-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
install(EXPORT hopstage NAMESPACE hopstage:: FILE hopstage-targets.cmake
        DESTINATION ${package_folder} COMPONENT dev)
install(FILES server/hopstage-config.cmake ${PROJECT_BINARY_DIR}/hopstage-config-version.cmake
        DESTINATION ${package_folder} COMPONENT dev)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The hopstage project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_NAME hopstage)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SUGGESTS nodejs)
set(CPACK_DEBIAN_DEV_PACKAGE_DEPENDS
    "libboost1.81-dev, libboost-url1.81-dev, libcli11-dev, libfmt-dev, libspdlog-dev, \
libcmark-gfm-dev, libcmark-gfm-extensions-dev, \
libre2-dev, libunistring-dev, libyaml-cpp-dev, nlohmann-json3-dev, zlib1g-dev")
include(CPack)
