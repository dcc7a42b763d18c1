set(screen view/canvas.c view/keys.c view/screen.c)
add_library(jostle_screen STATIC ${screen})
target_link_libraries(jostle_screen PUBLIC jostle_proto)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cli/*.c view/*.c load/*.c)
list(REMOVE_ITEM sources ${screen})
# A new game gets copies of the files that describe the scene and the Lua API to editors.
set(types types/jostle.lua types/scene.schema.json)
foreach(copy IN LISTS types)
  get_filename_component(name ${copy} NAME)
  configure_file(${PROJECT_SOURCE_DIR}/packaging/${name} ${copy} COPYONLY)
endforeach()
list(TRANSFORM types PREPEND ${CMAKE_CURRENT_BINARY_DIR}/)
embed(template_files ${CMAKE_CURRENT_SOURCE_DIR}/new "${types}" *.* dot-* site/*)

add_executable(jostle template_files.c ${sources})
target_link_libraries(jostle jostle_api jostle_screen jostle_lua PkgConfig::uv)
