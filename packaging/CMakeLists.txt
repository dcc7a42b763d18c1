include(CMakePackageConfigHelpers)

install(TARGETS libjostle EXPORT jostle)
install(FILES ${PROJECT_SOURCE_DIR}/client/lib/include/jostle.h TYPE INCLUDE)

set(config ${CMAKE_INSTALL_LIBDIR}/cmake/jostle)
install(EXPORT jostle NAMESPACE jostle:: FILE jostle-config.cmake DESTINATION ${config})
# Every later release serves a program written for an earlier one.
write_basic_package_version_file(jostle-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/jostle-config-version.cmake DESTINATION ${config})

# Its paths are relative to itself, since the prefix may be chosen as late as at the install.
file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(jostle.pc.in jostle.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/jostle.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(completions ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(TARGETS jostled jostle)
install(FILES jostle.1 jostled.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES completion.bash DESTINATION ${completions} RENAME jostle)
install(FILES completion.bash DESTINATION ${completions} RENAME jostled)
install(FILES jostled.service DESTINATION lib/systemd/system)
install(FILES scene.schema.json jostle.lua DESTINATION ${CMAKE_INSTALL_DATADIR}/jostle)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/server/scenes ${PROJECT_SOURCE_DIR}/client/load/bots
        DESTINATION ${CMAKE_INSTALL_DATADIR}/jostle)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC PATTERN node_modules EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC)
configure_file(relink_docs.cmake.in relink_docs.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/relink_docs.cmake)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Jostle project")
set(CPACK_PACKAGE_DESCRIPTION "A daemon that runs fixed-step worlds of rigid bodies for many clients, with
its terminal client, its load tester and its C library.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# From 4.1 on, libwebsockets loads this by itself, so no scan of the programs would find it.
if(websockets_VERSION VERSION_GREATER_EQUAL 4.1)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libwebsockets-evlib-uv)
endif()
include(CPack)
