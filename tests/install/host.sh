#!/usr/bin/env bash
# Follows "Installing" in docs/operations.md: the way without a package here, into a scratch folder,
# and the package on a fresh Debian, which boots under QEMU with no network. It needs root.
# Usage: host.sh PACKAGE
set -euo pipefail
package=$1
checkout=$(cd "$(dirname "$0")/../.." && pwd)
manual=$checkout/docs/operations.md
scratch=$(mktemp -d)
trap 'rm -rf --one-file-system "$scratch"' EXIT

# Runs a command, and shows what it printed only if it fails.
quietly() {
    "$@" >"$scratch/log" 2>&1 || { tail -n 60 "$scratch/log" >&2 && return 1; }
}

install_from_source() {
    local command
    command=$(grep -o 'cmake -B build.*--install build' "$manual")
    mkdir "$scratch/source"
    git -C "$checkout" -c safe.directory="$checkout" ls-files -z --cached --others --exclude-standard |
        tar -C "$checkout" --null -T - -c | tar -C "$scratch/source" -x
    (cd "$scratch/source" && DESTDIR=$scratch/installed CMAKE_BUILD_PARALLEL_LEVEL=$(nproc) \
        quietly bash -c "${command//sudo /}")
    rm -rf "$scratch/source"
    "$scratch/installed/usr/local/bin/jostled" --check sumo
    "$scratch/installed/usr/local/bin/jostle" new "$scratch/game" >/dev/null
    quietly "$scratch/installed/usr/local/bin/jostle" test "$scratch/game/test.lua"
}

# The package's dependencies are only downloaded, so that installing it has to ask for each.
make_disk() {
    local root=$scratch/root depends
    depends=$(dpkg-deb --field "$package" Depends)
    quietly mmdebstrap --variant=apt --skip=cleanup/apt \
        --include=systemd-sysv,udev,sudo,linux-image-cloud-amd64 \
        --aptopt='APT::Install-Recommends "false"' \
        --customize-hook="chroot \$1 apt-get satisfy --yes --download-only '$depends'" \
        bookworm "$root"
    mkdir -p "$root/check/build"
    cp "$package" "$root/check/build"
    cp "$manual" "$checkout/tests/install/guest.sh" "$root/check"
    cp "$root/vmlinuz" "$root/initrd.img" "$scratch"
    quietly mke2fs -t ext4 -d "$root" "$scratch/disk" 2G
}

# systemd.run makes the script a unit, and powers off when it ends.
boot() {
    local options='root=/dev/vda rw console=ttyS0 quiet panic=-1'
    options+=' systemd.wants=multi-user.target systemd.run=/check/guest.sh'
    options+=' systemd.run_success_action=poweroff systemd.run_failure_action=poweroff'
    timeout 1200 qemu-system-x86_64 -m 1G -nographic -no-reboot -nic none -cpu max \
        -kernel "$scratch/vmlinuz" -initrd "$scratch/initrd.img" -append "$options" \
        -drive file="$scratch/disk",format=raw,if=virtio </dev/null | tr -d '\r' >"$scratch/console"
    grep -aq 'the package works$' "$scratch/console" || { tail -n 80 "$scratch/console" >&2 && return 1; }
}

install_from_source
make_disk
boot
echo "install: the source and the package both work"
