set(screen view/canvas.c view/keys.c view/screen.c)
add_library(jostle_screen STATIC ${screen})
target_link_libraries(jostle_screen PUBLIC jostle_proto)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cli/*.c view/*.c load/*.c)
list(REMOVE_ITEM sources ${screen})
add_executable(jostle ${sources})
target_link_libraries(jostle jostle_api jostle_screen jostle_lua PkgConfig::uv)
