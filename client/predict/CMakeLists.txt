file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(jostle_predict STATIC ${sources})
target_link_libraries(jostle_predict PUBLIC jostle_model)
