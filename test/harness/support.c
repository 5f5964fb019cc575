/* test/harness/support.c: random numbers, time and memory use. */
#define _GNU_SOURCE
#include "test/harness.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED true
#elif defined(__has_feature)
#define SANITIZED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#else
#define SANITIZED false
#endif

/* SplitMix64. */
uint64_t test_random(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15U;

    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

void test_sleep(double seconds)
{
    struct timespec left = {.tv_sec = (time_t)seconds};

    left.tv_nsec = (long)((seconds - (double)left.tv_sec) * 1e9);
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

double test_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static size_t status_bytes(const char *label)
{
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    size_t kibibytes = 0;

    ASSERT(status != NULL);
    while (fgets(line, sizeof line, status) != NULL)
        if (strncmp(line, label, strlen(label)) == 0)
            kibibytes = strtoul(line + strlen(label), NULL, 10);
    fclose(status);
    ASSERT(kibibytes > 0);
    return kibibytes * 1024;
}

size_t test_resident_bytes(void)
{
    return status_bytes("VmRSS:");
}

size_t test_peak_resident_bytes(void)
{
    return status_bytes("VmHWM:");
}

void assert_memory_stayed_flat(size_t resident_before)
{
    const size_t peak = test_peak_resident_bytes();

    if (!SANITIZED && peak >= resident_before + (64 << 20))
        FAIL("resident memory grew by %zu MiB", (peak - resident_before) >> 20);
}
