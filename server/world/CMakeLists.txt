set(kernels kernels/search.c kernels/solve.c)
add_library(jostle_world STATIC
  contacts.c flight.c forces.c grid.c hash.c image.c impact.c joints.c links.c meeting.c movers.c outline.c
  query.c sleep.c solver.c step.c sweep.c touch.c walls.c world.c zones.c ${kernels})
target_link_libraries(jostle_world PUBLIC jostle_proto PRIVATE PkgConfig::xxhash)

# The same kernels once more, for the processors that turn out to have AVX2.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  add_library(jostle_kernels_avx2 OBJECT ${kernels})
  target_compile_options(jostle_kernels_avx2 PRIVATE -mavx2)
  target_compile_definitions(jostle_kernels_avx2 PRIVATE JOSTLE_AVX2)
  target_sources(jostle_world PRIVATE $<TARGET_OBJECTS:jostle_kernels_avx2>)
  target_compile_definitions(jostle_world PRIVATE JOSTLE_HAS_AVX2)
endif()
