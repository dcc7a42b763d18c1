# The protocol without any I/O, which the load tester and the tests drive themselves.
add_library(jostle_session STATIC
  lib/delay_line.c lib/looks.c lib/playback.c lib/replica.c lib/session.c)
target_link_libraries(jostle_session PUBLIC jostle_proto)

add_library(jostle_api OBJECT lib/jostle.c lib/pipe.c lib/world.c)
target_link_libraries(jostle_api PUBLIC jostle_session PkgConfig::nanomsg)

add_library(libjostle SHARED)
add_library(jostle::jostle ALIAS libjostle)
target_link_libraries(libjostle PRIVATE jostle_api)
target_include_directories(libjostle PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/lib/include>)
set_target_properties(libjostle PROPERTIES
  OUTPUT_NAME jostle VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

add_library(jostle_screen STATIC view/canvas.c view/keys.c view/screen.c)
target_link_libraries(jostle_screen PUBLIC jostle_proto)

add_executable(jostle
  cli/cli.c cli/main.c cli/ops.c cli/print.c cli/watch.c
  view/board.c view/camera.c view/controls.c view/diagram.c view/draw.c view/news.c view/panels.c
  view/terminal.c view/timeline.c view/view.c
  load/audit.c load/framing.c load/bot.c load/habits.c load/link.c load/load.c load/monitor.c load/report.c
  load/script.c load/summary.c load/thresholds.c)
target_link_libraries(jostle jostle_api jostle_screen jostle_lua PkgConfig::uv)
