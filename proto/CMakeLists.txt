add_library(jostle_proto STATIC
  address.c buffer.c command.c fault.c field_types.c fields.c forecast.c histogram.c json.c memory.c
  options.c range_coder.c rows.c shape.c suggestion.c text.c tile.c tile_forecast.c vocabulary.c
  wire.c)
target_link_libraries(jostle_proto PUBLIC PkgConfig::jansson m)

if(JOSTLE_PROGRAMS)
  add_library(jostle_lua STATIC lua_values.c)
  target_link_libraries(jostle_lua PUBLIC jostle_proto PkgConfig::lua)
endif()
