#!/bin/bash
# test/verbs/oscrun.sh [OPTIONS] -n RANKS PROGRAM...: runs $REAL_OSCRUN with $RANKS_A_HOST ranks on
# each host. To UCX, a host is an IPC namespace.
set -euo pipefail

options=()
while [[ $1 != -n ]]; do
    options+=("$1")
    shift
done
for ((host = 0; host * RANKS_A_HOST < $2; host++)); do
    [[ -e /run/ipc$host ]] || { touch "/run/ipc$host" && unshare --ipc="/run/ipc$host" true; }
done
# shellcheck disable=SC2016 # each rank's shell expands them
exec "$REAL_OSCRUN" "${options[@]}" -n "$2" \
    sh -c 'exec nsenter --ipc=/run/ipc$((PMI_RANK / RANKS_A_HOST)) "$@"' sh "${@:3}"
