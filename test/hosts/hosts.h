/* test/hosts/hosts.h: runs a test's job on two hosts, half of the ranks on each. */
#ifndef TEST_HOSTS_HOSTS_H
#define TEST_HOSTS_HOSTS_H

#include "test/failure/survivors.h"

#define ON_TWO_HOSTS "test/hosts/two_hosts.sh"
#define HOSTS_EXIST "unshare -nimpf --mount-proc ip link add eth0 type veth peer name eth1"
#define ACROSS_HOSTS(variables, ...)                                                               \
    IN_JOB(.needs = HOSTS_EXIST, .prefix = variables " " ON_TWO_HOSTS,                             \
           .wrapper = "test/hosts/on_host.sh", __VA_ARGS__)

#endif
