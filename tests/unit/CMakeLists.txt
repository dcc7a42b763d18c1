add_executable(golden golden.c)
target_link_libraries(golden jostle_service)
add_test(NAME golden_hash COMMAND golden)

add_executable(make_vectors make_vectors.c)
target_link_libraries(make_vectors test_rig)

pkg_check_modules(cmocka IMPORTED_TARGET cmocka)
if(NOT cmocka_FOUND)
  message(STATUS "Without cmocka, the unit tests are not built")
  return()
endif()

add_library(test_support STATIC support.c)
target_link_libraries(test_support PUBLIC test_rig bench_scenes jostle_screen PkgConfig::cmocka PkgConfig::xxhash)

file(GLOB suites CONFIGURE_DEPENDS test_*.c)
foreach(suite IN LISTS suites)
  get_filename_component(name ${suite} NAME_WE)
  string(REPLACE test_ unit_ test ${name})
  add_executable(${name} ${suite})
  target_link_libraries(${name} test_support)
  add_test(NAME ${test} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()
target_link_libraries(test_patterns PkgConfig::lua)
target_link_libraries(test_users PkgConfig::jwt)
target_link_options(test_world PRIVATE
  -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=qsort)
