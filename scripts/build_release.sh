#!/usr/bin/env bash
# Builds an earlier release from the repository's history, and prints the folder of its source.
set -euo pipefail
cd "$(dirname "$0")/.."

declare -A commits=([0.1.0]=5e368f2)
commit=${commits[$1]}
folder=$PWD/build/released/$1

if [[ ! -e $folder/built ]]; then
    if ! git cat-file -e "$commit" 2>/dev/null; then
        echo "release $1 is commit $commit, which this clone lacks: run git fetch --unshallow" >&2
        exit 1
    fi
    echo "building release $1" >&2
    mkdir -p "$folder"
    git archive "$commit" | tar -x -C "$folder"
    cmake -S "$folder" -B "$folder/build" >/dev/null
    cmake --build "$folder/build" --parallel "$(getconf _NPROCESSORS_ONLN)" \
        --target jostled jostle libjostle follower >/dev/null
    touch "$folder/built"
fi
echo "$folder"
