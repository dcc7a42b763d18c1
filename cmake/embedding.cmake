# Makes TABLE.c, which holds the files that match the patterns within any of the folders `roots`,
# and the files `made` by this build.
function(embed table roots made)
  set(files ${made})
  foreach(root IN LISTS roots)
    list(TRANSFORM ARGN PREPEND ${root}/ OUTPUT_VARIABLE patterns)
    file(GLOB found CONFIGURE_DEPENDS ${patterns})
    list(APPEND files ${found})
  endforeach()
  list(REMOVE_DUPLICATES files)
  add_custom_command(OUTPUT ${table}.c DEPENDS ${files} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${table}.c -DTABLE=${table} "-DFILES=${files}"
            "-DROOTS=${roots};${CMAKE_CURRENT_BINARY_DIR}" -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake VERBATIM)
endfunction()
