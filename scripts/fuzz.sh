#!/usr/bin/env bash
# Runs each fuzz target, or those named, from a fixed seed. What they find stays in build-fuzz/corpus.
# Usage: fuzz.sh SECONDS [TARGET...]
set -euo pipefail
build=$(cd "$(dirname "$0")/../build-fuzz" && pwd)
seconds=$1
shift
mkdir -p "$build/corpus"
cd "$build/corpus"
"$build/tests/make_seeds"
(($#)) || set -- */

for target in "${@%/}"; do
    if ! "$build/tests/fuzz_$target" "$target" -seed=1 -max_total_time="$seconds" -max_len=16384 \
        -timeout=60 -rss_limit_mb=3000 -artifact_prefix="$target-" 2>"$target.log"; then
        tail -n 60 "$target.log" >&2
        exit 1
    fi
    echo "fuzz $target: $(tail -n 1 "$target.log")"
done
