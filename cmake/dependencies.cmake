find_package(PkgConfig REQUIRED)
pkg_check_modules(nanomsg REQUIRED IMPORTED_TARGET nanomsg)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson>=2.14)
if(NOT JOSTLE_PROGRAMS)
  return()
endif()

pkg_check_modules(uv REQUIRED IMPORTED_TARGET libuv>=1.40)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(websockets REQUIRED IMPORTED_TARGET libwebsockets>=4.1)
pkg_search_module(lua REQUIRED IMPORTED_TARGET lua5.4 lua-5.4 lua54 lua>=5.4)

# Releases of nanomsg do not report their version reliably, so try the one that is installed.
if(NOT CMAKE_CROSSCOMPILING AND NOT JOSTLE_NANOMSG_WORKS)
  try_run(status built ${PROJECT_BINARY_DIR}/probe ${CMAKE_CURRENT_LIST_DIR}/nanomsg_probe.c
          LINK_LIBRARIES PkgConfig::nanomsg)
  if(NOT built OR NOT status EQUAL 0)
    message(FATAL_ERROR "This nanomsg cannot take an ordinary request on a raw REP socket. "
                        "Version 1.2.1 aborts on one; 1.1.5, as in Debian 12, works.")
  endif()
  set(JOSTLE_NANOMSG_WORKS ON CACHE INTERNAL "")
endif()
