#!/bin/bash
# test/collectives/on_hosts.sh HOSTS OSCRUN PROGRAM...: runs one rank for each digit of HOSTS, on the
# host of that number. A host is an IPC namespace, which lives while this shell holds it open.
set -eu
if [[ -z ${HOST_FILES+set} ]]; then
    unshare --map-root-user --ipc true || { echo "SKIPPED: this needs user namespaces" && exit; }
    HOST_FILES="" exec unshare --map-root-user --ipc "$0" "$@"
fi
exec {namespace}</proc/self/ns/ipc
HOST_FILES+=" /proc/$$/fd/$namespace"
read -ra files <<<"$HOST_FILES"
if [[ ${#files[@]} -lt 10 && $1 == *[${#files[@]}-9]* ]]; then
    exec unshare --ipc "$0" "$@"
fi
# shellcheck disable=SC2016
TEST_HOSTS=$1 "$2" -n ${#1} bash -c 'files=($HOST_FILES)
    exec nsenter --ipc="${files[${TEST_HOSTS:PMI_RANK:1}]}" "$@"' bash "${@:3}"
