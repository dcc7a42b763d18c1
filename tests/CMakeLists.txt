set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_library(test_rig STATIC fake_disk.c fake_workers.c rig.c)
target_link_libraries(test_rig PUBLIC jostle_service jostle_session PkgConfig::sqlite)

add_executable(follower ../docs/examples/follower.c)
target_link_libraries(follower jostle::jostle)

add_executable(session_puppet e2e/sessions/puppet.c)
target_link_libraries(session_puppet jostle::jostle)

add_executable(make_schema ../packaging/make_schema.c)
target_link_libraries(make_schema jostle_proto)

add_subdirectory(bench)
add_subdirectory(fuzz)
add_subdirectory(unit)

file(GLOB games CONFIGURE_DEPENDS games/*.lua)
list(FILTER games EXCLUDE REGEX /play.lua$)
add_test(NAME games COMMAND jostle test ${games} ${PROJECT_SOURCE_DIR}/client/new/test.lua)
# A planet's lap is timed in Lua's variables, and starts again after a restart.
list(FILTER games EXCLUDE REGEX /orbits.lua$)
add_test(NAME games_restarted COMMAND jostle test --restart-every 37 ${games})

# Debian's own Python comes first, since its packages are the ones that ./dev installs.
find_program(JOSTLE_PYTHON python3 HINTS /usr/bin)
if(JOSTLE_PYTHON)
  file(GLOB suites CONFIGURE_DEPENDS e2e/test_*.py)
  foreach(suite IN LISTS suites)
    get_filename_component(name ${suite} NAME_WE)
    string(REPLACE test_ e2e_ test ${name})
    add_test(NAME ${test} COMMAND ${JOSTLE_PYTHON} -B -m unittest -v ${name}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/e2e)
    set_tests_properties(${test} PROPERTIES ENVIRONMENT
      "JOSTLE_BIN=${PROJECT_BINARY_DIR}/bin;JOSTLE_SANITIZE=${JOSTLE_SANITIZE}")
  endforeach()
endif()

find_program(JOSTLE_NPM npm)
if(JOSTLE_NPM AND EXISTS ${PROJECT_SOURCE_DIR}/node_modules)
  add_test(NAME web COMMAND ${JOSTLE_NPM} test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(web PROPERTIES COST 1000 ENVIRONMENT JOSTLE_BIN=${PROJECT_BINARY_DIR}/bin)
else()
  message(STATUS "Until `npm ci` has been run, the JavaScript tests are left out")
endif()
