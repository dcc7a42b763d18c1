#!/usr/bin/env bash
# Holds today's build to each earlier release. Arguments go to unittest.
set -euo pipefail
cd "$(dirname "$0")/.."

releases=(0.1.0)

for release in "${releases[@]}"; do
    JOSTLE_RELEASED=$(scripts/build_release.sh "$release")
    export JOSTLE_RELEASED
    PYTHONPATH=tests/e2e /usr/bin/python3 -B -m unittest discover -v -s tests/compat "$@"
    (($#)) || node --test tests/compat/*.test.js
done
