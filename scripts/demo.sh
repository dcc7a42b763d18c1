#!/usr/bin/env bash
# A daemon, a few bots and the view. Options after the scene go to the view.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
bin=${JOSTLE_BIN:-$root/build/bin}
unset JOSTLE_SERVER JOSTLE_TOKEN

scene=boulder
if [[ $# -gt 0 && $1 != -* ]]; then
    scene=$1
    shift
fi
"$bin/jostled" --check "$scene" >/dev/null

log=$(mktemp)
daemon='' bots=''
stop() {
    for process in $bots $daemon; do
        kill "$process" 2>/dev/null || true
        wait "$process" 2>/dev/null || true
    done
    rm -f "$log"
}
trap stop EXIT
trap 'exit 130' INT TERM HUP

# Succeeds once our own daemon listens there, and fails if it has ended.
start_daemon() {
    "$bin/jostled" "$scene" --listen "127.0.0.1:$1" 2>"$log" &
    daemon=$!
    until grep -q 'join with' "$log"; do
        kill -0 "$daemon" 2>/dev/null || { daemon='' && return 1; }
        sleep 0.02
    done
}

for ((port = 7700; ; port += 2)); do
    start_daemon "$port" && break
    if ((port > 7800)) || ! grep -q 'is taken' "$log"; then
        cat "$log" >&2
        exit 1
    fi
done

case $scene in
boulder) company=(--clients 2 --bot "$root/client/load/bots/helper.lua") ;;
hockey) company=(--clients 1 --bot "$root/client/load/bots/hockey.lua" --input-rate 8) ;;
sumo) company=(--clients 3 --bot "$root/client/load/bots/sumo.lua" --input-rate 10) ;;
football) company=(--clients 5 --bot "$root/client/load/bots/football.lua" --input-rate 15) ;;
tanks) company=(--clients 3 --bot "$root/client/load/bots/tanks.lua" --input-rate 10) ;;
ledges) company=(--clients 2 --bot "$root/client/load/bots/ledges.lua" --input-rate 20) ;;
cells) company=(--clients 60 --bot "$root/client/load/bots/cells.lua" --view 30) ;;
cradle | galton) company=(--clients 1 --bot idle) ;;
*) company=(--clients 3 --bot 'wander:2,chase') ;;
esac
"$bin/jostle" --server "127.0.0.1:$port" load "${company[@]}" --duration 168h --quiet >/dev/null &
bots=$!

join=$(realpath --relative-base=. "$bin/jostle")
((port == 7700)) || join+=" --server 127.0.0.1:$port"
invitation="Join from another terminal with: $join  (or open http://127.0.0.1:$((port + 1))/)"
echo "$invitation"
frames=()
[[ " $*" != *" --seconds"* ]] || frames=(--frames)
"$bin/jostle" --server "127.0.0.1:$port" view --note "$invitation" "${frames[@]}" "$@"
