#!/usr/bin/env bash
# A daemon, a few bots and the view. Options after the scene go to the view. With --cluster there
# are a Redis and two daemons, which take turns to stop and start again.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
bin=${JOSTLE_BIN:-$root/build/bin}
unset JOSTLE_SERVER JOSTLE_TOKEN JOSTLE_CLUSTER

has_cluster=false words=()
for word in "$@"; do
    if [[ $word == --cluster ]]; then has_cluster=true; else words+=("$word"); fi
done
set -- "${words[@]}"

scene=boulder
if [[ $# -gt 0 && $1 != -* ]]; then
    scene=$1
    shift
fi
"$bin/jostled" --check "$scene" >/dev/null

folder=$(mktemp -d)
redis='' daemons=() ports=() bots='' flags=()
end() {
    kill "$1" 2>/dev/null || true
    wait "$1" 2>/dev/null || true
}
stop() {
    for process in $bots "${daemons[@]}" $redis; do end "$process"; done
    rm -rf "$folder"
}
trap stop EXIT
trap 'exit 130' INT TERM HUP

# Takes the words that its log has once it is ready, and a command. Fails if that ends first.
start() {
    "${@:2}" >"$folder/log" 2>&1 &
    started=$!
    until grep -q "$1" "$folder/log"; do
        kill -0 "$started" 2>/dev/null || return 1
        sleep 0.02
    done
}

start_redis() {
    start 'Ready to accept' redis-server --bind 127.0.0.1 --port "$1" --dir "$folder" --save ''
}

start_daemon() {
    start 'join with' "$bin/jostled" "$scene" --listen "127.0.0.1:$1" "${flags[@]}"
}

# Takes one of those two, and the first port to try.
start_on_free_port() {
    for ((port = $2; ; port += 2)); do
        "$1" "$port" && return
        if ((port > $2 + 100)) || ! grep -qE 'is taken|already in use' "$folder/log"; then
            cat "$folder/log" >&2
            exit 1
        fi
    done
}

# It is the daemons' parent, so that it can wait for each.
take_turns() {
    trap 'for process in "${daemons[@]}"; do end "$process"; done; exit' TERM
    for _ in 0 1; do
        start_on_free_port start_daemon 7700
        daemons+=("$started") ports+=("$port")
    done
    echo "${ports[0]}" >"$folder/port"
    for ((turn = 0; ; turn = 1 - turn)); do
        for _ in {1..50}; do sleep 0.2; done
        end "${daemons[turn]}"
        start_daemon "${ports[turn]}"
        daemons[turn]=$started
    done
}

if $has_cluster; then
    start_on_free_port start_redis 7600
    redis=$started flags=(--cluster "redis://127.0.0.1:$port")
    take_turns &
    daemons=($!)
    until [[ -s $folder/port ]]; do
        kill -0 "${daemons[0]}"
        sleep 0.02
    done
    port=$(<"$folder/port")
else
    start_on_free_port start_daemon 7700
    daemons=("$started")
fi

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
! $has_cluster || invitation="Every 10 s a daemon restarts; see: $join nodes. $invitation"
echo "$invitation"
frames=()
[[ " $*" != *" --seconds"* ]] || frames=(--frames)
"$bin/jostle" --server "127.0.0.1:$port" view --note "$invitation" "${frames[@]}" "$@"
