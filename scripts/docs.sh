#!/bin/bash
# ./dev docs [--check]: writes docs/reference.md from the headers, or checks all the docs.
source scripts/common.sh

need_packages gcc g++ pkgconf libucx-dev python3
exec python3 -B -m scripts.docs "$@"
