add_library(jostle_proto STATIC memory.c shape.c)
target_link_libraries(jostle_proto PUBLIC PkgConfig::jansson m)
