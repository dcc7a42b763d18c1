// For a function of a hot loop that must be compiled into each caller, since constant arguments
// choose its path. WebAssembly has to be downloaded, so there the compiler weighs the size.
#pragma once

#ifdef __wasm__
#define INLINE static inline
#else
#define INLINE static inline __attribute__((always_inline))
#endif
