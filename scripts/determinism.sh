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

# xxHash's header holds its whole source, and is all that the host lends to the cross builds.
cp "$(pkg-config --variable=includedir libxxhash)/xxhash.h" "$folder"

# Takes a compiler and a level.
native() {
    local out=$folder/$1$2 wide=()
    if [[ $(uname -m) == x86_64 ]]; then
        wide=(-DJOSTLE_HAS_AVX2)
        for kernel in physics/kernels/*.c; do
            wide+=("$out-$(basename "$kernel").o")
            "$@" "${flags[@]}" -mavx2 -DJOSTLE_AVX2 -c "$kernel" -o "${wide[-1]}"
        done
    fi
    "$@" "${flags[@]}" "${sources[@]}" "${wide[@]}" -lxxhash -lm -o "$out"
    report "$*" "$out"
}

arm() {
    aarch64-linux-gnu-gcc -O2 -DXXH_STATIC_LINKING_ONLY -DXXH_IMPLEMENTATION -x c -c "$folder/xxhash.h" \
        -o "$folder/xxhash.o"
    aarch64-linux-gnu-gcc -O3 "${flags[@]}" -isystem "$folder" "${sources[@]}" "$folder/xxhash.o" \
        -static -lm -o "$folder/arm"
    report "gcc -O3 for 64-bit Arm, emulated" qemu-aarch64 "$folder/arm"
}

# The engine is first linked whole and alone, which shows that it needs only C and libm.
wasm() {
    local cc=(clang --target=wasm32-wasi -msimd128 "${flags[@]}")
    "${cc[@]}" -mexec-model=reactor -Wl,--no-gc-sections "${engine[@]}" -lm -o "$folder/engine.wasm"
    "${cc[@]}" -O3 -isystem "$folder" -DXXH_INLINE_ALL "${sources[@]}" -lm -o "$folder/golden.wasm"
    report "clang -O3 for WebAssembly, in Node" \
        node --no-warnings --experimental-wasi-unstable-preview1 tests/unit/run-wasi.js "$folder/golden.wasm"
}

# Takes a title and a command. Two run at once, so each prints in one piece.
report() {
    local output status=0
    output=$("${@:2}") || status=$?
    printf '%s\n%s\n' "$1" "$output"
    return "$status"
}

(native gcc -O0; native gcc -O3; wasm) &
first=$!
(native clang -O0; native clang -O3; arm) &
wait "$!" || failed=1
wait "$first"
exit "${failed:-0}"
