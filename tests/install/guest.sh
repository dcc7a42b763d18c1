#!/usr/bin/env bash
# Runs on the fresh machine that host.sh boots, as its root. What a user would type is run as one.
set -euxo pipefail
exec >/dev/console 2>&1
trap 'journalctl --no-pager --unit jostled' ERR
cd /check

as_user() {
    runuser --user tester -- env JOSTLE_TOKEN=sesame "$@"
}

documented() {
    as_user bash -c "$(grep "^sudo $1 " operations.md)"
}

eventually() {
    for _ in {1..120}; do
        "$@" && return
        sleep 1
    done
    return 1
}

unit_has() {
    [[ $(systemctl show --value --property "$1" jostled) == "$2" ]]
}

has_restarted() {
    (($(systemctl show --value --property NRestarts jostled) >= $1))
}

web_port_has() {
    exec 3<>/dev/tcp/127.0.0.1/7701
    printf 'GET %s HTTP/1.0\r\n\r\n' "$1" >&3
    [[ $(head -n 1 <&3) == *'200 OK'* ]]
}

useradd --create-home tester
echo 'tester ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/tester
echo 'APT::Get::Assume-Yes "true";' >/etc/apt/apt.conf.d/yes

documented apt
printf 'JOSTLED_ARGS=boulder hockey\nJOSTLE_ADMIN_TOKEN=sesame\n' >/etc/default/jostled
documented systemctl
unit_has UnitFileState enabled
eventually as_user jostle --room hockey get
web_port_has /healthz
web_port_has /predictor.wasm
as_user jostle new /home/tester/game
as_user jostle test /home/tester/game/test.lua
[[ $(stat --format %u "/proc/$(systemctl show --value --property MainPID jostled)") != 0 ]]
as_user jostle spawn name=keepsake
as_user jostle watch --count 3
[[ $(as_user jostle --token wrong pause 2>&1) == *'token is wrong'* ]]

# A crash, and a clean stop, lose nothing that was answered.
systemctl kill --signal KILL jostled
eventually unit_has NRestarts 1
eventually as_user jostle get keepsake
systemctl stop jostled
unit_has Result success
systemctl start jostled
eventually as_user jostle get keepsake

# An address that comes up late is waited for, past the five tries that systemd allows by default.
printf 'JOSTLED_ARGS=boulder --listen [::1]:7700\nJOSTLE_ADMIN_TOKEN=sesame\n' >/etc/default/jostled
echo 1 >/proc/sys/net/ipv6/conf/lo/disable_ipv6
systemctl restart jostled
eventually has_restarted 7
echo 0 >/proc/sys/net/ipv6/conf/lo/disable_ipv6
eventually as_user jostle --server '[::1]:7700' get keepsake

# A mistake in the settings is reported once, and not retried for ever.
echo 'JOSTLED_ARGS=no-such-scene' >/etc/default/jostled
systemctl restart jostled
eventually unit_has ActiveState failed
unit_has NRestarts 0

set +x
echo "the package works"
