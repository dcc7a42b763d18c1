cmake_minimum_required(VERSION 3.18)
project(jostle VERSION 0.2.0 LANGUAGES C DESCRIPTION "A networked 2D physics server")

string(COMPARE EQUAL ${CMAKE_SOURCE_DIR} ${PROJECT_SOURCE_DIR} PROJECT_IS_TOP_LEVEL) # as CMake 3.21 does
option(JOSTLE_PROGRAMS "Build jostled and jostle, and not only libjostle" ${PROJECT_IS_TOP_LEVEL})
option(JOSTLE_TESTS "Build the tests and benchmarks, where their libraries are found" ${PROJECT_IS_TOP_LEVEL})
option(JOSTLE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(JOSTLE_SANITIZE_THREADS "Build with ThreadSanitizer" OFF)
option(JOSTLE_FUZZ "Build the fuzz targets with libFuzzer; it needs clang" OFF)
option(JOSTLE_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
add_compile_options(-std=c17) # CMAKE_C_STANDARD has 17 only from CMake 3.21
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(_GNU_SOURCE JOSTLE_RELEASE="${PROJECT_VERSION}")
# Fused multiply-adds would make results differ between compilers and processors.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow -Wstrict-prototypes
                    -Wmissing-prototypes -Wformat=2 -Wvla)
# Assertions stay on in every build. They are outside the hot loops, and stopping is better than
# storing a world that has gone wrong.
add_compile_options(-UNDEBUG)
if(JOSTLE_WERROR)
  add_compile_options(-Werror)
endif()
if(JOSTLE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  # Without it, gcc takes a struct's last array to be of any length.
  add_compile_options($<$<C_COMPILER_ID:GNU>:-fsanitize=bounds-strict>)
  add_link_options(-fsanitize=address,undefined)
endif()

if(JOSTLE_SANITIZE_THREADS)
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/embedding.cmake)
if(JOSTLE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

add_subdirectory(base)
add_subdirectory(physics)
add_subdirectory(proto)
add_subdirectory(client/predict)
add_subdirectory(client/lib)
if(JOSTLE_PROGRAMS)
  add_subdirectory(server)
  add_subdirectory(client)
  add_subdirectory(packaging)
endif()
if(JOSTLE_PROGRAMS AND JOSTLE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
