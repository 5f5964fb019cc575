/* test/api/support.c: the helpers that support.h declares. */
#include "test/api/support.h"

#include <stdarg.h>
#include <unistd.h>

static const char *open_memory = "no window";

void describe(const char *format, ...)
{
    char text[200];
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    test_context("%s: %s", open_memory, text);
}

int me(void)
{
    return osc_rank(test_world());
}

int ranks(void)
{
    return osc_size(test_world());
}

int last_rank(void)
{
    return ranks() - 1;
}

int left(void)
{
    return (me() + last_rank()) % ranks();
}

int right(void)
{
    return (me() + 1) % ranks();
}

void barrier(void)
{
    ASSERT_OK(osc_barrier(test_world()));
}

uint64_t value_at_rank(int rank, uint64_t mine)
{
    uint64_t *all = zeroed((size_t)ranks() * sizeof mine);

    ASSERT_OK(osc_allgather(test_world(), &mine, all, sizeof mine));
    const uint64_t theirs = all[rank];
    free(all);
    return theirs;
}

bool launched_on(const char *route)
{
    const char *launched = getenv("TEST_ROUTE");

    return strcmp(launched != NULL ? launched : "mapped", route) == 0;
}

window open_window_with(memory kind, size_t bytes, size_t unit, const osc_win_options *options)
{
    window w = {.kind = kind};

    open_memory = kind == ALLOCATED ? "allocated memory" : "private memory";
    test_context("%s", open_memory);
    if (kind == ALLOCATED) {
        ASSERT_OK(osc_win_allocate(test_world(), bytes, unit, options, &w.base, &w.win));
    } else {
        w.base = bytes > 0 ? zeroed(bytes) : NULL;
        ASSERT_OK(osc_win_create(test_world(), w.base, bytes, unit, options, &w.win));
    }
    return w;
}

window open_window(memory kind, size_t bytes, size_t unit)
{
    return open_window_with(kind, bytes, unit, NULL);
}

void close_window(window w)
{
    ASSERT_OK(osc_win_free(w.win));
    if (w.kind == PRIVATE)
        free(w.base);
    open_memory = "no window";
}

window open_locked_with(memory kind, size_t bytes, size_t unit, const osc_win_options *options)
{
    const window w = open_window_with(kind, bytes, unit, options);

    ASSERT_OK(osc_lock_all(w.win, 0));
    return w;
}

window open_locked(memory kind, size_t bytes, size_t unit)
{
    return open_locked_with(kind, bytes, unit, NULL);
}

void close_locked(window w)
{
    ASSERT_OK(osc_unlock_all(w.win));
    close_window(w);
}

void settle(osc_win *win)
{
    ASSERT_OK(osc_flush_all(win));
    ASSERT_OK(osc_sync(win));
    barrier();
    ASSERT_OK(osc_sync(win));
}

osc_win_info query(osc_win *win, int rank)
{
    osc_win_info info = {0};

    ASSERT_OK(osc_win_query(win, rank, &info));
    return info;
}

osc_win_options by_message(void)
{
    return (osc_win_options){.use_mapping = OSC_NEVER, .use_rdma = OSC_NEVER};
}

size_t boundary_count(size_t index, size_t unit)
{
    /* Inline copies, pieces and stripes, the eager limit, fragments, and cross-memory attach. */
    static const size_t thresholds[] = {16,    64,    256,   4096,  8192,
                                        16384, 32768, 64000, 65536, 131072};
    _Static_assert(3 * LENGTH(thresholds) + 2 == BOUNDARY_COUNTS, "three counts per threshold");

    if (index == 0)
        return 1;
    if (index == BOUNDARY_COUNTS - 1)
        return LARGEST_TRANSFER / unit;
    return thresholds[(index - 1) / 3] / unit - 1 + (index - 1) % 3;
}

void *zeroed(size_t bytes)
{
    void *block = calloc(bytes > 0 ? bytes : 1, 1);

    ASSERT(block != NULL);
    return block;
}

osc_type strided_words(size_t count, size_t stride)
{
    osc_type type = NULL;

    ASSERT_OK(osc_type_vector(count, 1, (ptrdiff_t)stride, OSC_INT64, &type));
    return type;
}

void fill_pattern(void *data, size_t bytes, uint64_t seed)
{
    uint64_t state = 2 * seed + 1;

    for (size_t done = 0; done < bytes; done += WORD) {
        const uint64_t word = test_random(&state);
        memcpy((char *)data + done, &word, bytes - done < WORD ? bytes - done : WORD);
    }
}

void assert_pattern(const void *data, size_t bytes, uint64_t seed)
{
    /* Copied first, so that data which arrives late cannot catch up with the check. */
    char *seen = zeroed(bytes), *expected = zeroed(bytes);

    memcpy(seen, data, bytes);
    fill_pattern(expected, bytes, seed);
    ASSERT_MEM_EQ(expected, seen, bytes);
    free(expected);
    free(seen);
}

void assert_bytes(const void *data, size_t bytes, unsigned char value)
{
    const unsigned char *byte = data;

    for (size_t i = 0; i < bytes; i++)
        if (byte[i] != value)
            FAIL("byte %zu of %zu is %#x, not %#x", i, bytes, byte[i], value);
}

void fill_run(int64_t *words, size_t count, size_t stride, int64_t first, int64_t step)
{
    for (size_t i = count; i-- > 0;)
        words[i * stride] = first + (int64_t)i * step;
}

void assert_run(const int64_t *words, size_t count, size_t stride, int64_t first, int64_t step)
{
    for (size_t i = count; i-- > 0;) {
        const long long expected = first + (int64_t)i * step, seen = words[i * stride];
        if (seen != expected)
            FAIL("word %zu of %zu (stride %zu) is %lld, not %lld", i, count, stride, seen,
                 expected);
    }
}

path scratch_path(const char *name)
{
    path file;

    ASSERT(snprintf(file.text, sizeof file.text, "%s/%s", test_scratch_dir(), name) <
           (int)sizeof file.text);
    return file;
}

void raise_flag(const char *name)
{
    FILE *file = fopen(scratch_path(name).text, "wx");

    ASSERT(file != NULL);
    ASSERT_EQ(0, fclose(file));
}

bool flag_is_raised(const char *name)
{
    return access(scratch_path(name).text, F_OK) == 0;
}

void await_flag(const char *name)
{
    const double deadline = test_now() + PATIENCE;

    while (!flag_is_raised(name)) {
        if (test_now() > deadline)
            FAIL("no rank raised the flag \"%s\"", name);
        test_sleep(0.001);
    }
}
