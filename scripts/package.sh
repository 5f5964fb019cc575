#!/bin/bash
# ./dev package [FOLDER]: makes a tarball of what ./dev install installs, and prints its path.
source scripts/common.sh

[[ $# -le 1 && ${1:-} != -* ]] || die "give at most one folder, as in: ./dev package dist"
folder=$(from_caller "${1:-.}")
name=osc-$(osc_version)-linux-$(uname -m)
mkdir -p "$folder"
make_scratch
scripts/install.sh "$scratch/$name" 2>"$scratch/log" || die "cannot build: $(cat "$scratch/log")"
tar -C "$scratch" --sort=name --owner=0 --group=0 --numeric-owner -czf "$folder/$name.tar.gz" "$name"
echo "$folder/$name.tar.gz"
