#!/bin/sh
# test/launchers/in_slurm.sh COMMAND: runs a command in a Slurm cluster of one node, which lives in
# namespaces of its own and ends with the command.
set -eu
PATH=$PATH:/usr/sbin:/sbin
if [ $$ != 1 ]; then
    exec unshare -numipf --kill-child --mount-proc "$0" "$@"
fi

home=$(mktemp -d "$TEST_TMPDIR/slurm.XXXXXX")
hostname localhost
mount -t tmpfs none /run
mount -t tmpfs none /sys/fs/cgroup
mkdir /run/munge /run/spool "$home/state"
ip link set lo up
ip link add d0 up type veth peer name d1 # with loopback alone, getaddrinfo fails
ip addr add 10.9.9.1/24 dev d0

export SLURM_CONF="$home/slurm.conf"
echo CgroupPlugin=cgroup/v1 >"$home/cgroup.conf"
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
StateSaveLocation=$home/state
SlurmdSpoolDir=/run/spool
TmpFS=/run
SlurmctldLogFile=$home/slurmctld.log
SlurmdLogFile=$home/slurmd.log
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8
PartitionName=all Nodes=ALL Default=YES
END

mungekey -cf -k /run/munge/key
munged -f --key-file /run/munge/key --seed-file /run/munge/seed --log-file /run/munge/log 2>/dev/null
slurmctld -c
slurmd
until sinfo -h -o %t 2>/dev/null | grep -qx idle; do sleep 0.2; done
"$@"
