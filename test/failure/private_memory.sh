#!/bin/sh
# test/failure/private_memory.sh SIZE COMMAND: runs a command with an empty /dev/shm of that size,
# and fails if it leaves shared memory behind. Run it under `unshare -im`.
if [ "$(readlink /proc/self/ns/mnt)" = "$(readlink "/proc/$PPID/ns/mnt")" ]; then
    echo "run this under unshare -im" >&2
    exit 2
fi
mount -t tmpfs -o "size=$1" none /dev/shm || exit
shift
"$@"
status=$?
left=$(ls -A /dev/shm; tail -n +2 /proc/sysvipc/shm)
if [ -n "$left" ]; then
    echo "shared memory was left behind: $left" >&2
    exit 1
fi
exit $status
