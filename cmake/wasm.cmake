# Builds the predictor as WebAssembly, for the daemon to serve, and sets PREDICTOR_WASM to its path.
# Without a compiler for it that stays empty, and pages interpolate.
find_program(JOSTLE_WASM_COMPILER clang DOC "A clang that can build for wasm32-wasi")
set(wasm_flags --target=wasm32-wasi -std=c17 -flto -DNDEBUG -msimd128 -mbulk-memory -ffp-contract=off
               -fno-math-errno -D_GNU_SOURCE -I${PROJECT_SOURCE_DIR})
set(wasm_linking -mexec-model=reactor -lm
                 -Wl,--strip-all,--compress-relocations,--stack-first,-z,stack-size=262144)

execute_process(
  COMMAND ${JOSTLE_WASM_COMPILER} ${wasm_flags} ${PROJECT_SOURCE_DIR}/base/memory.c ${wasm_linking}
          -o ${CMAKE_CURRENT_BINARY_DIR}/probe.wasm
  RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
if(failed)
  message(WARNING "Pages will not predict: there is no compiler for WebAssembly. "
                  "On Debian it needs clang, lld, wasi-libc and libclang-rt-dev-wasm32.")
  return()
endif()

set(folders base physics physics/kernels proto/wire proto/model client/predict)
list(TRANSFORM folders REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/\\1/*.h" OUTPUT_VARIABLE patterns)
file(GLOB headers CONFIGURE_DEPENDS ${patterns})
list(TRANSFORM patterns REPLACE "h$" "c")
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${patterns})
list(FILTER sources EXCLUDE REGEX "^base/|^proto/wire/")
list(APPEND sources base/buffer.c base/memory.c base/rows.c base/text.c proto/wire/messages.c
     proto/wire/input_extras.c)

set(objects "")
foreach(source IN LISTS sources)
  string(MAKE_C_IDENTIFIER ${source} name)
  list(APPEND objects ${name}.wasm.o)
  # The module must stay small, so only the engine's inner loops are built for speed. Those of
  # meshes and the grid's search are not, since a page predicts few movers, and seldom a mesh.
  set(effort -Oz)
  if(source MATCHES "^physics/kernels/" AND NOT source MATCHES "joints|search")
    set(effort -Os)
  endif()
  add_custom_command(OUTPUT ${name}.wasm.o DEPENDS ${PROJECT_SOURCE_DIR}/${source} ${headers}
    COMMAND ${JOSTLE_WASM_COMPILER} ${wasm_flags} ${effort} -c ${PROJECT_SOURCE_DIR}/${source}
            -o ${name}.wasm.o VERBATIM)
endforeach()
set(PREDICTOR_WASM ${CMAKE_CURRENT_BINARY_DIR}/predictor.wasm)
add_custom_command(OUTPUT ${PREDICTOR_WASM} DEPENDS ${objects}
  COMMAND ${JOSTLE_WASM_COMPILER} ${wasm_flags} -Os ${objects} ${wasm_linking} -o ${PREDICTOR_WASM} VERBATIM)
