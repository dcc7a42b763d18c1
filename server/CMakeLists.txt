embed(builtin_files ${CMAKE_CURRENT_SOURCE_DIR}/scenes "" *.yaml *.lua)
include(${PROJECT_SOURCE_DIR}/cmake/wasm.cmake)
embed(web_files "${PROJECT_SOURCE_DIR}/client/web;${PROJECT_SOURCE_DIR}/client/js" "${PREDICTOR_WASM}"
      *.html *.css *.js *.svg jostle/*.js)

embed(cluster_files ${CMAKE_CURRENT_SOURCE_DIR}/cluster "" *.lua)

# Everything but the sockets, the clock and the disk, so that tests can supply their own.
file(GLOB service CONFIGURE_DEPENDS scene/*.c room/*.c store/*.c rules/*.c replay/*.c stream/*.c
     accounts/*.c cluster/*.c runner/*.c service/*.c)
add_library(jostle_service STATIC builtin_files.c cluster_files.c ${service})
target_link_libraries(jostle_service PUBLIC jostle_proto 
                      PRIVATE jostle_lua PkgConfig::yaml PkgConfig::xxhash PkgConfig::sqlite PkgConfig::jwt)

embed(tester_files ${CMAKE_CURRENT_SOURCE_DIR}/tester "" *.lua)
file(GLOB daemon CONFIGURE_DEPENDS daemon/*.c tester/*.c)
add_executable(jostled web_files.c tester_files.c ${daemon})
target_compile_definitions(jostled PRIVATE JOSTLE_VALIDATES=$<BOOL:${JOSTLE_SANITIZE}>)
target_link_libraries(jostled jostle_service jostle_lua PkgConfig::uv PkgConfig::nanomsg PkgConfig::websockets
                      PkgConfig::xxhash PkgConfig::hiredis)
