file(GLOB wire CONFIGURE_DEPENDS wire/*.c)
add_library(jostle_wire STATIC ${wire})
target_link_libraries(jostle_wire PUBLIC jostle_base)

file(GLOB model CONFIGURE_DEPENDS model/*.c)
add_library(jostle_model STATIC ${model})
target_link_libraries(jostle_model PUBLIC jostle_wire jostle_physics)

file(GLOB schema CONFIGURE_DEPENDS schema/*.c)
list(FILTER schema EXCLUDE REGEX /lua_[a-z]*.c$)
add_library(jostle_proto STATIC ${schema})
target_link_libraries(jostle_proto PUBLIC jostle_model PkgConfig::jansson)

if(JOSTLE_PROGRAMS)
  file(GLOB lua CONFIGURE_DEPENDS schema/lua_*.c)
  add_library(jostle_lua STATIC ${lua})
  target_link_libraries(jostle_lua PUBLIC jostle_proto PkgConfig::lua)
endif()
