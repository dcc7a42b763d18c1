cmake_minimum_required(VERSION 3.22)
project(jostle VERSION 0.1.0 LANGUAGES C DESCRIPTION "A networked 2D physics server")

option(JOSTLE_TESTS "Build the tests and benchmarks, where their libraries are found" ${PROJECT_IS_TOP_LEVEL})
option(JOSTLE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(JOSTLE_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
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
if(JOSTLE_WERROR)
  add_compile_options(-Werror)
endif()
if(JOSTLE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/dependencies.cmake)

add_subdirectory(proto)
add_subdirectory(server)
add_subdirectory(client)
if(JOSTLE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
