#!/bin/bash
# benchmarks/overhead/run.sh: builds and runs overhead.c, on the UCX that pkg-config finds.
source scripts/common.sh

need_packages gcc libc6-dev pkgconf libucx-dev
make_scratch
read -r -a ucx <<<"$(pkg-config --cflags --libs ucx) -Wl,-rpath,$(pkg-config --variable=libdir ucx)"
cc -O2 -I. tools/oscrun/*.c -o "$scratch/oscrun"
cc -O2 -pthread -I. benchmarks/{timing,overhead/overhead}.c -o "$scratch/overhead" "${ucx[@]}"
UCX_TLS=sm,self "$scratch/oscrun" --bind -n 2 "$scratch/overhead"
