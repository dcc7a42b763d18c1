# Makes TABLE.c, which holds the files that match the patterns.
function(embed table)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  add_custom_command(OUTPUT ${table}.c DEPENDS ${files} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${table}.c -DTABLE=${table} "-DFILES=${files}"
            -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake VERBATIM)
endfunction()

embed(builtin_files scenes/*.yaml scenes/*.lua)
set(web ${PROJECT_SOURCE_DIR}/client/web)
embed(web_files ${web}/*.html ${web}/*.css ${web}/*.js ${web}/*.svg ${web}/../js/jostle.js)

# Everything but the sockets, the clock and the disk, so that tests can supply their own.
file(GLOB service CONFIGURE_DEPENDS scene/*.c room/*.c store/*.c rules/*.c replay/*.c stream/*.c
     service/*.c)
add_library(jostle_service STATIC builtin_files.c ${service})
target_link_libraries(jostle_service PUBLIC jostle_proto PRIVATE jostle_lua PkgConfig::yaml PkgConfig::xxhash)

file(GLOB daemon CONFIGURE_DEPENDS daemon/*.c)
add_executable(jostled web_files.c ${daemon})
target_compile_definitions(jostled PRIVATE JOSTLE_VALIDATES=$<BOOL:${JOSTLE_SANITIZE}>)
target_link_libraries(jostled jostle_service PkgConfig::uv PkgConfig::nanomsg PkgConfig::websockets)
