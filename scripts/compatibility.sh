#!/usr/bin/env bash
# Builds each earlier release from the repository's history, and holds today's build to it.
# Arguments go to unittest.
set -euo pipefail
cd "$(dirname "$0")/.."

declare -A commits=([0.1.0]=5e368f2)

for release in "${!commits[@]}"; do
    folder=$PWD/build/released/$release
    if [[ ! -e $folder/built ]]; then
        if ! git cat-file -e "${commits[$release]}" 2>/dev/null; then
            echo "release $release is commit ${commits[$release]}, which this clone lacks: run git fetch --unshallow" >&2
            exit 1
        fi
        echo "building release $release"
        mkdir -p "$folder"
        git archive "${commits[$release]}" | tar -x -C "$folder"
        cmake -S "$folder" -B "$folder/build" >/dev/null
        cmake --build "$folder/build" --parallel "$(getconf _NPROCESSORS_ONLN)" \
            --target jostled jostle libjostle follower >/dev/null
        touch "$folder/built"
    fi
    export JOSTLE_RELEASED=$folder
    PYTHONPATH=tests/e2e /usr/bin/python3 -B -m unittest discover -v -s tests/compat "$@"
    (($#)) || node --test tests/compat/*.test.js
done
