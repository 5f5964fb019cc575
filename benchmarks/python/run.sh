#!/bin/bash
# benchmarks/python/run.sh [--rounds N]: a put and its flush on shared memory, from Python with osc
# and with mpi4py, and from C. Each figure is the best of the rounds, in which they take turns.
source scripts/common.sh

rounds=${2:-7}
[[ ($# == 0 || ($# == 2 && $1 == --rounds)) && $rounds =~ ^[1-9][0-9]{0,2}$ ]] ||
    die "the only option is --rounds N, from 1 to 999"
need_packages gcc pkgconf libucx-dev iproute2 python3-dev python3-numpy python3-setuptools \
    python3-wheel python3-pip python3-mpi4py openmpi-bin
make_scratch
say "building"
read -r -a ucx <<<"$(pkg-config --cflags --libs ucx)"
cc -O2 -pthread -I. benchmarks/python/put.c "${ucx[@]}" -o "$scratch/put"
# pip builds in the folder that it is given.
mkdir "$scratch/source"
cp -r LICENSE docs lib osc pyproject.toml python setup.py tools transports "$scratch/source"
/usr/bin/python3 -m pip install -q --no-index --no-build-isolation --no-deps \
    --root-user-action=ignore --target "$scratch" "$scratch/source"

export PYTHONPATH=$scratch UCX_NET_DEVICES=lo
unset UCX_TLS
# The words that give a job a network of its own, as in the other parts.
mapfile -t isolated < <(/usr/bin/python3 -B -c \
    'from benchmarks.compare.processes import loopback_only
for word in loopback_only(): print(word)')
oscrun=("${isolated[@]}" "$scratch/osc_rma/oscrun" --bind -n 2)
mpirun=("${isolated[@]}" mpirun.openmpi --allow-run-as-root --oversubscribe --use-hwthread-cpus
    --bind-to hwthread --mca osc sm -n 2)
for ((round = 0; round < rounds; round++)); do
    "${oscrun[@]}" "$scratch/put"
    "${oscrun[@]}" /usr/bin/python3 benchmarks/python/put.py osc_rma
    "${mpirun[@]}" /usr/bin/python3 benchmarks/python/put.py mpi4py
done >"$scratch/figures"

awk '!(($1, $2) in best) || $3 < best[$1, $2] { best[$1, $2] = $3 }
    END {
        printf "%8s %12s %12s %12s %14s %10s\n",
            "bytes", "osc_rma, ns", "mpi4py, ns", "C, ns", "mpi4py/osc_rma", "osc_rma/C"
        for (bytes = 8; bytes <= 2 ^ 20; bytes *= 2 ^ 17) {
            ours = best["osc_rma", bytes]; theirs = best["mpi4py", bytes]; c = best["C", bytes]
            printf "%8d %12.1f %12.1f %12.1f %14.2f %10.2f\n",
                bytes, ours, theirs, c, theirs / ours, ours / c
        }
    }' "$scratch/figures"
