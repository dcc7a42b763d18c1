#!/usr/bin/env bash
# Writes the npm package's .d.ts files from its JSDoc, into client/js/types or the folder given.
set -euo pipefail
cd "$(dirname "$0")/.."
out=${1:-client/js/types}

rm -rf "$out"
npx tsc client/js/jostle.js --allowJs --strict --declaration --emitDeclarationOnly \
    --target es2022 --module nodenext --outDir "$out"
# The other modules are no part of the API.
find "$out/jostle" -type f ! -name client.d.ts ! -name error.d.ts ! -name types.d.ts -delete
