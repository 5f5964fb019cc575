#!/bin/sh
# test/hosts/on_host.sh COMMAND: runs the first half of a job's ranks on the first host that
# two_hosts.sh has made, and the rest on the second.
host=$HOST_0
[ $((2 * PMI_RANK)) -lt "$PMI_SIZE" ] || host=$HOST_1
# A shell is the rank's parent, because nsenter would stop with it, and not resume with it.
# shellcheck disable=SC2016
exec nsenter --no-fork -n -i -m -p -t "$host" --wd=. \
    sh -c '"$@"; status=$?; [ $status != 137 ] || kill -KILL $$; exit $status' sh "$@"
