// For a function of a hot loop that must be compiled into each caller, since constant arguments
// choose its path. WebAssembly has to be downloaded, so there the compiler weighs the size.
#pragma once

#include <stdint.h>

#ifdef __wasm__
#define INLINE static inline
#else
#define INLINE static inline __attribute__((always_inline))
#endif

// For a hot function that gains from AVX's shorter code. The loader picks one of two copies, which
// give the same bits. It does so before a sanitizer is ready.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) &&                            \
    !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define CLONED __attribute__((target_clones("avx2", "default")))
#else
#define CLONED __attribute__((noinline))
#endif
