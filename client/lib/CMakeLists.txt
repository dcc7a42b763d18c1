# The protocol without any I/O, which the load tester and the tests drive themselves.
add_library(jostle_session STATIC delay_line.c itinerary.c looks.c parts.c playback.c prediction.c
            replica.c session.c session_inputs.c session_requests.c session_seat.c)
target_link_libraries(jostle_session PUBLIC jostle_proto jostle_predict)

add_library(jostle_api OBJECT inputs.c jostle.c lookup.c pipe.c text_queue.c world.c)
find_package(Threads REQUIRED)
target_link_libraries(jostle_api PUBLIC jostle_session PkgConfig::nanomsg Threads::Threads)

add_library(libjostle SHARED)
add_library(jostle::jostle ALIAS libjostle)
target_link_libraries(libjostle PRIVATE jostle_api)
target_include_directories(libjostle PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(libjostle PROPERTIES
  OUTPUT_NAME jostle EXPORT_NAME jostle VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
