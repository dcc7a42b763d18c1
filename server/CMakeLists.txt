# Makes TABLE.c, which holds the files that match the patterns within any of the folders `roots`,
# and the files `made` by this build.
function(embed table roots made)
  set(files ${made})
  foreach(root IN LISTS roots)
    list(TRANSFORM ARGN PREPEND ${root}/ OUTPUT_VARIABLE patterns)
    file(GLOB found CONFIGURE_DEPENDS ${patterns})
    list(APPEND files ${found})
  endforeach()
  add_custom_command(OUTPUT ${table}.c DEPENDS ${files} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${table}.c -DTABLE=${table} "-DFILES=${files}"
            "-DROOTS=${roots};${CMAKE_CURRENT_BINARY_DIR}" -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake VERBATIM)
endfunction()

embed(builtin_files ${CMAKE_CURRENT_SOURCE_DIR}/scenes "" *.yaml *.lua)
include(${PROJECT_SOURCE_DIR}/cmake/wasm.cmake)
embed(web_files "${PROJECT_SOURCE_DIR}/client/web;${PROJECT_SOURCE_DIR}/client/js" "${PREDICTOR_WASM}"
      *.html *.css *.js *.svg jostle/*.js)

# Everything but the sockets, the clock and the disk, so that tests can supply their own.
file(GLOB service CONFIGURE_DEPENDS scene/*.c room/*.c store/*.c rules/*.c replay/*.c stream/*.c
     accounts/*.c runner/*.c service/*.c)
add_library(jostle_service STATIC builtin_files.c ${service})
target_link_libraries(jostle_service PUBLIC jostle_proto 
                      PRIVATE jostle_lua PkgConfig::yaml PkgConfig::xxhash PkgConfig::sqlite PkgConfig::jwt)

file(GLOB daemon CONFIGURE_DEPENDS daemon/*.c)
add_executable(jostled web_files.c ${daemon})
target_compile_definitions(jostled PRIVATE JOSTLE_VALIDATES=$<BOOL:${JOSTLE_SANITIZE}>)
target_link_libraries(jostled jostle_service PkgConfig::uv PkgConfig::nanomsg PkgConfig::websockets
                      PkgConfig::xxhash)
