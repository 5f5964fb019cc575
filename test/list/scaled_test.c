/* test/list/scaled_test.c: osc_accumulate_scaled, against plain C. */
#include "test/api/support.h"
#include "test/reference.h"

enum { GUARDED = 128 << 10 };

/* `rows` of `width` elements, at these distances in the target and in the source. */
typedef struct shape {
    size_t rows, width, target_stride, source_stride;
} shape;

static const shape SHAPES[] = {{1, 1, 1, 1},  {1, 67, 67, 67},   {1, 9001, 9001, 9001},
                               {50, 1, 3, 2}, {33, 37, 301, 37}, {40, 19, 19, 23}};

static osc_type rows_of(const element *e, shape s, size_t stride)
{
    osc_type type;

    ASSERT_OK(osc_type_vector(s.rows, s.width, (ptrdiff_t)stride, e->type, &type));
    return type;
}

/* All ranks have the same data. The window's unit is an element, and the shape starts at 1. */
static void check_shape(window w, const element *e, shape s, size_t cells)
{
    const osc_type remote = rows_of(e, s, s.target_stride), local = rows_of(e, s, s.source_stride);
    char *source = zeroed(cells * e->extent), *wanted = zeroed(cells * e->extent);
    char scale[MOST_EXTENT], zero[MOST_EXTENT] = {0}, product[MOST_EXTENT];
    osc_request *request;

    describe("%s, %zu rows of %zu", e->name, s.rows, s.width);
    for (uint64_t seed = s.width; draw_elements(e, scale, 1, seed, 0), e->same(scale, zero);)
        seed++;
    draw_elements(e, source, cells, 1, 0);
    draw_elements(e, wanted, cells, 2, 0);
    memcpy(w.base, wanted, cells * e->extent);
    for (size_t row = 0; row < s.rows; row++)
        for (size_t i = 0; i < s.width; i++) {
            memcpy(product, source + (row * s.source_stride + i) * e->extent, e->extent);
            e->combine(product, scale, OSC_PROD);
            e->combine(wanted + (1 + row * s.target_stride + i) * e->extent, product, OSC_SUM);
        }
    settle(w.win);
    ASSERT_OK(osc_accumulate_scaled(w.win, osc_remote(right(), 1, 1, remote),
                                    osc_local(source, 1, local), scale, &request));
    memset(scale, 0, sizeof scale);
    ASSERT_OK(osc_request_wait(&request));
    memset(source, 0, cells * e->extent);
    settle(w.win);
    assert_elements(e, wanted, w.base, cells);
    osc_type_free(remote);
    osc_type_free(local);
    free(source);
    free(wanted);
}

static void check_element(const element *e, const osc_win_options *options, size_t shapes)
{
    const window w = open_locked_with(ALLOCATED, 10000 * e->extent, e->extent, options);

    for (const shape *s = SHAPES; s < SHAPES + shapes; s++)
        check_shape(w, e, *s, s->rows * (s->target_stride > 23 ? s->target_stride : 23) + 2);
    close_locked(w);
}

TEST every_number_is_scaled_in_every_shape(void)
{
    for (size_t i = 0; i < ELEMENT_TYPES; i++)
        if ((ELEMENTS[i].reductions & OP_BIT(OSC_SUM)) != 0)
            check_element(&ELEMENTS[i], NULL, LENGTH(SHAPES));
    PASS();
}

TEST scales_work_with_hardware_atomics(void)
{
    const osc_win_options options = {.hardware_atomics = true};

    for (size_t i = 0; i < ELEMENT_TYPES; i++)
        if (ELEMENTS[i].type == OSC_INT32 || ELEMENTS[i].type == OSC_DOUBLE)
            check_element(&ELEMENTS[i], &options, 2);
    PASS();
}

/* The exact product is 1 - 2^-60, which a fused multiply-add would not round to 1. */
MEMORY_TEST(the_product_is_rounded_before_it_is_added)
{
    enum { COUNT = 43 };
    const window w = open_locked(kind, COUNT * sizeof(double), 1);
    const double scale = 1 + 0x1p-30;
    double source[COUNT], *mine = w.base;

    for (size_t i = 0; i < COUNT; i++) {
        source[i] = 1 - 0x1p-30;
        mine[i] = -1;
    }
    settle(w.win);
    ASSERT_OK(osc_accumulate_scaled(w.win, osc_remote(right(), 0, COUNT, OSC_DOUBLE),
                                    osc_local(source, COUNT, OSC_DOUBLE), &scale, NULL));
    settle(w.win);
    assert_bytes(mine, sizeof source, 0);
    ASSERT(source[0] == 1 - 0x1p-30);
    close_locked(w);
}

/* The elements are misaligned, so that some straddle the stripes' borders. */
MEMORY_TEST(it_is_atomic_against_plain_accumulates_and_notifies)
{
    enum { COUNT = GUARDED / sizeof(double), ROUNDS = 30 };
    const window w = open_locked(kind, GUARDED + 3, 1);
    const osc_remote_buffer to = osc_remote(0, 3, COUNT, OSC_DOUBLE);
    const double scale = 4;
    double *ones = zeroed(GUARDED), sum;

    for (size_t i = 0; i < COUNT; i++)
        ones[i] = 1;
    for (int round = 0; round < ROUNDS; round++) {
        ASSERT_OK(osc_accumulate(w.win, 0, 3, ones, COUNT, OSC_DOUBLE, OSC_SUM));
        ASSERT_OK(osc_accumulate_scaled(w.win, osc_notifying(to, 0),
                                        osc_local(ones, COUNT, OSC_DOUBLE), &scale, NULL));
    }
    if (me() == 0)
        ASSERT_OK(osc_counter_wait(w.win, 0, (uint64_t)(ROUNDS * ranks()), PATIENCE));
    for (size_t i = 0; i < COUNT && me() == 0; i++) {
        memcpy(&sum, (char *)w.base + 3 + i * sizeof sum, sizeof sum);
        ASSERT(sum == 5 * ROUNDS * ranks());
    }
    close_locked(w);
    free(ones);
}

TEST bad_arguments_are_refused(void)
{
    const window w = open_locked(ALLOCATED, WORD, WORD);
    const int64_t one = 1;
    const osc_local_buffer from = osc_local(&one, 1, OSC_INT64);

    ASSERT_REFUSED(OSC_ERR_ARG, osc_accumulate_scaled, w.win, osc_remote(right(), 0, 1, OSC_INT64),
                   from, NULL, NULL);
    ASSERT_MENTIONS("`scale` is NULL");
    ASSERT_REFUSED(OSC_ERR_RANGE, osc_accumulate_scaled, w.win,
                   osc_remote(right(), 1, 1, OSC_INT64), from, &one, NULL);
    ASSERT_REFUSED(OSC_ERR_TYPE, osc_accumulate_scaled, w.win,
                   osc_remote(right(), 0, 1, OSC_DOUBLE), from, &one, NULL);
    ASSERT_REFUSED(OSC_ERR_OP, osc_accumulate_scaled, w.win, osc_remote(right(), 0, 1, OSC_BYTE),
                   osc_local(&one, 1, OSC_BYTE), &one, NULL);
    settle(w.win);
    ASSERT_EQ(0, *(int64_t *)w.base);
    close_locked(w);
    PASS();
}

SUITE(scaled)
{
    RUN_TEST(every_number_is_scaled_in_every_shape);
    RUN_TEST(scales_work_with_hardware_atomics);
    RUN_TEST(the_product_is_rounded_before_it_is_added);
    RUN_TEST(it_is_atomic_against_plain_accumulates_and_notifies);
    RUN_TEST(bad_arguments_are_refused);
}
