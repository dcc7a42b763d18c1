find_package(PkgConfig REQUIRED)
pkg_check_modules(nanomsg REQUIRED IMPORTED_TARGET nanomsg)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson>=2.13)

# Releases of nanomsg do not report their version reliably, so try the one that is installed.
if(NOT CMAKE_CROSSCOMPILING AND NOT JOSTLE_NANOMSG_WORKS)
  try_run(status built ${PROJECT_BINARY_DIR}/probe ${CMAKE_CURRENT_LIST_DIR}/nanomsg_probe.c
          LINK_LIBRARIES PkgConfig::nanomsg)
  if(NOT built OR NOT status EQUAL 0)
    message(FATAL_ERROR "This nanomsg cannot take an ordinary message on a raw socket. "
                        "Version 1.2.1 aborts on one: use 1.2.2 or later, which mends that, or 1.1.5.")
  endif()
  set(JOSTLE_NANOMSG_WORKS ON CACHE INTERNAL "")
endif()
if(NOT JOSTLE_PROGRAMS)
  return()
endif()

pkg_check_modules(uv REQUIRED IMPORTED_TARGET libuv>=1.44)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3>=3.24)
pkg_check_modules(hiredis REQUIRED IMPORTED_TARGET hiredis>=0.14)
# Version 3 has another interface.
pkg_check_modules(jwt REQUIRED IMPORTED_TARGET libjwt>=1.10 libjwt<3)
pkg_check_modules(websockets REQUIRED IMPORTED_TARGET libwebsockets>=4.0)

# Under Lua 5.5, the sandbox's limit on a string's size does not hold. A plain `lua` will do if it
# is 5.4, as on Fedora.
pkg_search_module(lua IMPORTED_TARGET lua5.4 lua-5.4 lua54 lua)
if(NOT lua_VERSION MATCHES "^5\\.4")
  set(found "${lua_VERSION}")
  unset(lua_FOUND CACHE)
  message(FATAL_ERROR "Jostle needs Lua 5.4, and pkg-config has no lua5.4 (its lua is \"${found}\"). "
                      "Install liblua5.4-dev, or your system's package of Lua 5.4.")
endif()
