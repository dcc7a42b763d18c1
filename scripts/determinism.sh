#!/usr/bin/env bash
# Builds the engine in several ways, and has each check the golden hash on every path that it has.
set -euo pipefail
cd "$(dirname "$0")/.."
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

flags=(-std=c17 -D_GNU_SOURCE -ffp-contract=off -fno-math-errno -Wall -Wextra -Werror -I.)
engine=(physics/*.c physics/kernels/*.c base/{buffer,memory,rows,text}.c)
check=(tests/unit/golden.c proto/wire/forecast.c server/scene/world_hash.c)
sources=("${engine[@]}" "${check[@]}")

for compiler in gcc clang; do
    for level in -O0 -O3; do
        wide=()
        if [[ $(uname -m) == x86_64 ]]; then
            wide=(-DJOSTLE_HAS_AVX2)
            for kernel in physics/kernels/*.c; do
                wide+=("$folder/$(basename "$kernel").o")
                "$compiler" "$level" "${flags[@]}" -mavx2 -DJOSTLE_AVX2 -c "$kernel" -o "${wide[-1]}"
            done
        fi
        "$compiler" "$level" "${flags[@]}" "${sources[@]}" "${wide[@]}" -lxxhash -lm -o "$folder/golden"
        echo "$compiler $level"
        "$folder/golden"
    done
done

# xxHash's header holds its whole source, and is all that the host lends to the cross build.
cp "$(pkg-config --variable=includedir libxxhash)/xxhash.h" "$folder"
aarch64-linux-gnu-gcc -O2 -DXXH_STATIC_LINKING_ONLY -DXXH_IMPLEMENTATION -x c -c "$folder/xxhash.h" \
    -o "$folder/xxhash.o"
aarch64-linux-gnu-gcc -O3 "${flags[@]}" -isystem "$folder" "${sources[@]}" "$folder/xxhash.o" \
    -static -lm -o "$folder/golden"
echo "gcc -O3 for 64-bit Arm, emulated"
qemu-aarch64 "$folder/golden"

# The engine is first linked whole and alone, which shows that it needs only C and libm.
wasm=(clang --target=wasm32-wasi -msimd128 -O3 "${flags[@]}")
"${wasm[@]}" -mexec-model=reactor -Wl,--no-gc-sections "${engine[@]}" -lm -o "$folder/engine.wasm"
"${wasm[@]}" -isystem "$folder" -DXXH_INLINE_ALL "${sources[@]}" -lm -o "$folder/golden.wasm"
echo "clang -O3 for WebAssembly, in Node"
node --no-warnings --experimental-wasi-unstable-preview1 tests/unit/run-wasi.js "$folder/golden.wasm"
