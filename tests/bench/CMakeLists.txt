add_library(bench_scenes STATIC scenes.c rigid_scenes.c engine_jostle.c stream_rig.c)
target_link_libraries(bench_scenes PUBLIC test_rig)

# The benchmarks weigh the heap with mallinfo2, which came with glibc 2.33.
include(CheckSymbolExists)
check_symbol_exists(mallinfo2 malloc.h JOSTLE_HAVE_MALLINFO2)
if(NOT JOSTLE_HAVE_MALLINFO2)
  return()
endif()

find_library(CHIPMUNK chipmunk)
if(CHIPMUNK)
  add_executable(bench_engines engines.c quality.c engine_chipmunk.c)
  target_link_libraries(bench_engines bench_scenes ${CHIPMUNK})
  # Point CMAKE_PREFIX_PATH at an installed Box2D v3 to have it measured too.
  find_package(box2d CONFIG QUIET)
  if(box2d_VERSION VERSION_GREATER_EQUAL 3.1)
    find_package(Threads REQUIRED)
    target_sources(bench_engines PRIVATE engine_box2d.c)
    target_compile_definitions(bench_engines PRIVATE HAVE_BOX2D)
    target_link_libraries(bench_engines box2d::box2d Threads::Threads)
  endif()
endif()

add_executable(bench_stress stress.c)
target_link_libraries(bench_stress bench_scenes)

add_executable(bench_stream stream.c)
target_link_libraries(bench_stream bench_scenes)

add_executable(bench_boards boards.c)
target_link_libraries(bench_boards jostle_service)

add_executable(bench_bare_loop bare_loop.c ${PROJECT_SOURCE_DIR}/server/daemon/nanomsg_port.c)
target_link_libraries(bench_bare_loop jostle_proto PkgConfig::nanomsg)
