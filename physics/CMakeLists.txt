file(GLOB kernels CONFIGURE_DEPENDS kernels/*.c)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(jostle_physics STATIC ${sources} ${kernels})
target_link_libraries(jostle_physics PUBLIC jostle_base)

# The same kernels once more, for the processors that turn out to have AVX2.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  add_library(jostle_kernels_avx2 OBJECT ${kernels})
  target_compile_options(jostle_kernels_avx2 PRIVATE -mavx2 -mbmi -mbmi2)
  target_compile_definitions(jostle_kernels_avx2 PRIVATE JOSTLE_AVX2)
  target_sources(jostle_physics PRIVATE $<TARGET_OBJECTS:jostle_kernels_avx2>)
  target_compile_definitions(jostle_physics PRIVATE JOSTLE_HAS_AVX2)
endif()
