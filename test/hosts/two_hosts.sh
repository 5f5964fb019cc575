#!/bin/sh
# test/hosts/two_hosts.sh COMMAND: runs a launcher beside two hosts that a veth pair joins. Each has
# its own network, shared memory and processes. Ranks get there by on_host.sh.
set -eu
PATH=$PATH:/usr/sbin:/sbin

# Prints the id of the host's first process, which lasts as long as this script.
await_host() {
    until first=$(cat "/proc/$1/task/$1/children") && [ -n "$first" ] &&
        [ "$(cat "/proc/${first% }/comm")" = sleep ]; do
        sleep 0.01
    done
    echo "${first% }"
}

unshare -nimp --kill-child --mount-proc sleep 600 &
keepers=$!
trap 'kill -KILL $keepers' EXIT
HOST_0=$(await_host $!)
unshare -nimp --kill-child --mount-proc sleep 600 &
keepers="$keepers $!"
HOST_1=$(await_host $!)

nsenter -n -t "$HOST_0" ip link add eth0 type veth peer name eth0 netns "$HOST_1"
number=1
for host in "$HOST_0" "$HOST_1"; do
    nsenter -n -t "$host" sh -ec \
        "ip addr add 10.0.0.$number/24 dev eth0; ip link set lo up; ip link set eth0 up"
    number=$((number + 1))
done
for host in "$HOST_0" "$HOST_1"; do # UCX takes only links that the kernel has marked as running
    until nsenter -n -t "$host" ip link show eth0 | grep -q 'state UP'; do sleep 0.05; done
done

export HOST_0 HOST_1 UCX_NET_DEVICES=eth0 UCX_TLS=sm,tcp,self
"$@"
