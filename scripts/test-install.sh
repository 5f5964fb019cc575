#!/bin/bash
# ./dev test-install [WAY...]: builds and runs programs outside the checkout, in each way or those.
# The ways are the scripts in test/install/ways/; python and fortran also run those languages'
# tests. The way bzlmod fetches Bazel 7 from conda-forge, so it runs only when named.
source scripts/common.sh

ways=("$@")
(($# > 0)) || ways=(pkg_config osc_info linked fortran python find_package fetch_content workspace arm64)
for way in "${ways[@]}"; do
    [[ -e test/install/ways/$way.sh ]] || die "there is no test/install/ways/$way.sh"
done
need_build_tools
need_packages git cmake make gfortran

make_scratch
export CFLAGS=-O0 UCX_NET_DEVICES=lo
export CHECKOUT=$PWD INSTALLED=$scratch/moved REPOSITORY=$scratch/repository

# The package is unpacked and moved, so whatever works from there is relocatable.
tar -C "$scratch" -xzf "$(scripts/package.sh "$scratch")"
mv "$scratch"/osc-*/ "$INSTALLED"

# A repository of the files as they are now, committed or not.
git init -q -b main "$REPOSITORY"
git ls-files -z --cached --others --exclude-standard |
    tar --null --files-from=- --ignore-failed-read -cf - | tar -C "$REPOSITORY" -xf -
git -C "$REPOSITORY" add --all
git -C "$REPOSITORY" -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false \
    commit -q -m "The files under test"

for way in "${ways[@]}"; do
    began=$SECONDS
    mkdir -p "$scratch/$way"
    (cd "$scratch/$way" && bash "$CHECKOUT/test/install/ways/$way.sh") >"$scratch/log" 2>&1 || {
        tail -n 60 "$scratch/log" >&2
        die "$way failed"
    }
    say "$way passed ($((SECONDS - began)) s)"
done
