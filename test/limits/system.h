/* test/limits/system.h: stands between osc and the system. Linked with --wrap, it makes a mapping,
 * a registration or a descriptor fail, counts what osc asks of UCX, and feigns a network card. */
#ifndef TEST_LIMITS_SYSTEM_H
#define TEST_LIMITS_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>

typedef struct system_mock {
    const char *card;   /* a "transport/device" that UCX lists too, until osc sets TLS */
    size_t lock_limit;  /* in place of ulimit -l, unless 0 */
    size_t key_padding; /* makes each of UCX's keys longer, as more cards do */

    size_t registered_bytes, endpoints, unpacked_keys; /* so far */
} system_mock;

extern system_mock mock;

/* Acquisition number `index` from now, counted from 0, fails. */
void system_arm(int index);
bool system_disarm(void); /* true if that acquisition came */

#endif
