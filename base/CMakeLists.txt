file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(jostle_base STATIC ${sources})
target_link_libraries(jostle_base PUBLIC m)
