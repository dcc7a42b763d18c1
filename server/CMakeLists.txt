add_subdirectory(world)

file(GLOB scenes CONFIGURE_DEPENDS scenes/*)
add_custom_command(OUTPUT builtin_files.c DEPENDS ${scenes} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=builtin_files.c -DTABLE=builtin_files "-DFILES=${scenes}"
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake VERBATIM)

# Everything but the sockets and the clock, so that tests can supply their own.
add_library(jostle_service STATIC builtin_files.c
  scene/document.c scene/scatter.c scene/scene.c scene/stage.c scene/stage_geometry.c
  scene/stage_movers.c scene/yaml.c
  room/events.c room/holds.c room/ops_edit.c room/ops_forces.c room/ops_read.c room/ops_room.c
  room/players.c room/presence.c room/reports.c room/room.c
  net/access.c net/connections.c net/dispatch.c net/frames.c net/frames_json.c net/members.c
  net/service.c net/snapshots.c net/stats.c net/streams.c net/venues.c net/window.c)
target_link_libraries(jostle_service PUBLIC jostle_world PRIVATE PkgConfig::yaml PkgConfig::xxhash)

add_executable(jostled daemon/loop.c daemon/main.c daemon/nanomsg_port.c)
target_link_libraries(jostled jostle_service PkgConfig::uv PkgConfig::nanomsg)
