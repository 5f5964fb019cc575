#!/bin/sh
# test/launch.sh: runs a test command, and fails it if it exits before its last test, which Bazel
# alone would count as a pass.
"$@" || exit
if [ -e "${TEST_PREMATURE_EXIT_FILE:-}" ]; then
    echo "the program exited with status 0 before its last test had finished" >&2
    exit 1
fi
