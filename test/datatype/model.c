/* test/datatype/model.c: builds each type twice, by osc and by the MPI standard's definitions. */
#include "test/datatype/model.h"

#include "test/harness.h"

enum { MOST_BLOCKS = 6 };

size_t random_below(uint64_t *seed, size_t limit)
{
    return test_random(seed) % limit;
}

static ptrdiff_t random_within(uint64_t *seed, ptrdiff_t low, ptrdiff_t high)
{
    return low + (ptrdiff_t)random_below(seed, (size_t)(high - low + 1));
}

/* Seldom 0, or most nested types would be empty. */
static size_t random_count(uint64_t *seed, size_t most)
{
    return random_below(seed, 16) == 0 ? 0 : 1 + random_below(seed, most);
}

void random_fill(uint64_t *seed, void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += sizeof(uint64_t)) {
        uint64_t word = test_random(seed);
        memcpy((char *)data + done, &word, osc__min(sizeof word, bytes - done));
    }
}

static model *model_empty(void)
{
    model *m = malloc(sizeof *m);

    ASSERT(m != NULL);
    m->type = NULL;
    m->size = 0;
    m->lower = m->upper = 0;
    m->alignment = 1;
    m->bounded = m->resized = m->mixed = false;
    m->element = 0;
    return m;
}

void model_free(model *m)
{
    osc_type_free(m->type);
    free(m);
}

/* A size past MODEL_MOST_BYTES marks a model to throw away. */
static void add_byte(model *m, ptrdiff_t offset)
{
    if (m->size < MODEL_MOST_BYTES)
        m->offsets[m->size] = offset;
    m->size++;
}

/* clang-format off */
#define PAIR_OF(T) struct { T value; int index; }
#define PLAIN(type, T) {type, sizeof(T), 0, sizeof(T), _Alignof(T)}
#define PAIR(type, T) \
    {type, sizeof(T), offsetof(pair_##type, index), sizeof(pair_##type), _Alignof(pair_##type)}
typedef PAIR_OF(int16_t) pair_OSC_INT16_INT;
typedef PAIR_OF(int32_t) pair_OSC_INT32_INT;
typedef PAIR_OF(int64_t) pair_OSC_INT64_INT;
typedef PAIR_OF(float) pair_OSC_FLOAT_INT;
typedef PAIR_OF(double) pair_OSC_DOUBLE_INT;
typedef PAIR_OF(long double) pair_OSC_LONG_DOUBLE_INT;

static const struct {
    osc_type type;
    ptrdiff_t value_bytes, index_offset, extent, alignment;
} predefined[] = {
    PLAIN(OSC_BYTE, char), PLAIN(OSC_BOOL, bool),
    PLAIN(OSC_INT8, int8_t), PLAIN(OSC_INT16, int16_t),
    PLAIN(OSC_INT32, int32_t), PLAIN(OSC_INT64, int64_t),
    PLAIN(OSC_UINT8, uint8_t), PLAIN(OSC_UINT16, uint16_t),
    PLAIN(OSC_UINT32, uint32_t), PLAIN(OSC_UINT64, uint64_t),
    PLAIN(OSC_FLOAT, float), PLAIN(OSC_DOUBLE, double), PLAIN(OSC_LONG_DOUBLE, long double),
    PLAIN(OSC_FLOAT_COMPLEX, float _Complex), PLAIN(OSC_DOUBLE_COMPLEX, double _Complex),
    PLAIN(OSC_LONG_DOUBLE_COMPLEX, long double _Complex),
    PAIR(OSC_INT16_INT, int16_t), PAIR(OSC_INT32_INT, int32_t), PAIR(OSC_INT64_INT, int64_t),
    PAIR(OSC_FLOAT_INT, float), PAIR(OSC_DOUBLE_INT, double),
    PAIR(OSC_LONG_DOUBLE_INT, long double),
    PLAIN(OSC_FLOAT_FLOAT, float[2]), PLAIN(OSC_DOUBLE_DOUBLE, double[2]),
    PLAIN(OSC_INT128, osc__int128), PLAIN(OSC_FLOAT16, uint16_t),
    PLAIN(OSC_FLOAT128, osc__float128), PLAIN(OSC_FLOAT16_COMPLEX, uint16_t[2]),
    PLAIN(OSC_FLOAT128_COMPLEX, osc__float128[2]),
};
/* clang-format on */

static model *model_predefined(unsigned element)
{
    model *m = model_empty();
    ptrdiff_t index_offset = predefined[element - 1].index_offset;

    m->type = predefined[element - 1].type;
    for (ptrdiff_t i = 0; i < predefined[element - 1].value_bytes; i++)
        add_byte(m, i);
    for (ptrdiff_t i = 0; index_offset != 0 && i < (ptrdiff_t)sizeof(int); i++)
        add_byte(m, index_offset + i);
    m->upper = predefined[element - 1].extent;
    m->alignment = predefined[element - 1].alignment;
    m->bounded = true;
    m->element = element;
    return m;
}

static ptrdiff_t extent_of(const model *m)
{
    return m->upper - m->lower;
}

static void place_bounds(model *m, const model *member, ptrdiff_t offset)
{
    if (member->bounded && member->alignment > m->alignment)
        m->alignment = member->alignment;
    if (!member->bounded || (m->resized && !member->resized))
        return;
    bool first = !m->bounded || (member->resized && !m->resized);
    if (first || member->lower + offset < m->lower)
        m->lower = member->lower + offset;
    if (first || member->upper + offset > m->upper)
        m->upper = member->upper + offset;
    m->bounded = true;
    m->resized = member->resized;
}

static void place(model *m, const model *member, size_t length, ptrdiff_t offset)
{
    for (; length != 0; length--, offset += extent_of(member)) {
        place_bounds(m, member, offset);
        if (m->size == 0)
            m->element = member->element;
        m->mixed |= member->size != 0 && (member->mixed || member->element != m->element);
        for (size_t i = 0; i < member->size; i++)
            add_byte(m, member->offsets[i] + offset);
    }
}

static void resize(model *m, ptrdiff_t lower, ptrdiff_t extent)
{
    m->lower = lower;
    m->upper = lower + extent;
    m->bounded = m->resized = true;
}

static void make_contiguous(uint64_t *seed, model *m, const model *member)
{
    size_t count = random_count(seed, 5);

    ASSERT_EQ(OSC_OK, osc_type_contiguous(count, member->type, &m->type));
    place(m, member, count, 0);
}

/* Strides and offsets are mostly whole extents, so that blocks often touch and merge. */
static void make_vector(uint64_t *seed, model *m, const model *member)
{
    size_t count = random_count(seed, 9), length = random_count(seed, 3);
    ptrdiff_t stride = random_within(seed, -4, 6), bytes = stride * extent_of(member);

    if (random_below(seed, 2) == 0) {
        ASSERT_EQ(OSC_OK, osc_type_vector(count, length, stride, member->type, &m->type));
    } else {
        bytes += random_within(seed, -1, 1);
        ASSERT_EQ(OSC_OK, osc_type_hvector(count, length, bytes, member->type, &m->type));
    }
    for (size_t i = 0; i < count; i++)
        place(m, member, length, (ptrdiff_t)i * bytes);
}

static void make_indexed(uint64_t *seed, model *m, const model *member)
{
    size_t count = random_count(seed, MOST_BLOCKS), lengths[MOST_BLOCKS] = {0};
    ptrdiff_t offsets[MOST_BLOCKS] = {0}, scale = extent_of(member);
    bool single = random_below(seed, 3) == 0, in_bytes = random_below(seed, 2) == 0;
    bool even = random_below(seed, 4) == 0;

    for (size_t i = 0; i < count; i++) {
        lengths[i] = single ? 1 : random_count(seed, 3);
        offsets[i] = even ? 3 * (ptrdiff_t)i - 2 : random_within(seed, -8, 12);
        if (in_bytes)
            offsets[i] = offsets[i] * scale + (even ? 0 : random_within(seed, 0, 1));
        place(m, member, lengths[i], offsets[i] * (in_bytes ? 1 : scale));
    }
    ASSERT_EQ(OSC_OK, (in_bytes ? osc_type_hindexed : osc_type_indexed)(
                          count, single ? NULL : lengths, offsets, member->type, &m->type));
}

static void make_subarray(uint64_t *seed, model *m, const model *member)
{
    size_t dimensions = 1 + random_below(seed, 3), cells = 1;
    size_t sizes[3] = {0}, subsizes[3] = {0}, starts[3] = {0};
    osc_array_order order = random_below(seed, 2) == 0 ? OSC_ROW_MAJOR : OSC_COLUMN_MAJOR;

    for (size_t d = 0; d < dimensions; d++) {
        cells *= sizes[d] = 1 + random_below(seed, 4);
        subsizes[d] = random_count(seed, sizes[d]);
        starts[d] = random_below(seed, sizes[d] - subsizes[d] + 1);
    }
    ASSERT_EQ(OSC_OK, osc_type_subarray(dimensions, sizes, subsizes, starts, order, member->type,
                                        &m->type));
    for (size_t cell = 0; cell < cells; cell++) {
        bool inside = true;
        for (size_t level = 0, rest = cell; level < dimensions; level++) {
            size_t d = order == OSC_ROW_MAJOR ? dimensions - 1 - level : level;
            inside &= rest % sizes[d] - starts[d] < subsizes[d];
            rest /= sizes[d];
        }
        place(m, member, inside, (ptrdiff_t)cell * extent_of(member));
    }
    resize(m, 0, (ptrdiff_t)cells * extent_of(member));
}

static void make_resized(uint64_t *seed, model *m, const model *member)
{
    ptrdiff_t lower = random_within(seed, -16, 16), extent = 4 * random_within(seed, -6, 12);

    ASSERT_EQ(OSC_OK, osc_type_resized(member->type, lower, extent, &m->type));
    place(m, member, 1, 0);
    resize(m, lower, extent);
}

static void make_struct(uint64_t *seed, model *m, model *const members[2])
{
    size_t count = random_count(seed, MOST_BLOCKS), lengths[MOST_BLOCKS] = {0};
    ptrdiff_t offsets[MOST_BLOCKS] = {0};
    osc_type types[MOST_BLOCKS] = {0};

    for (size_t i = 0; i < count; i++) {
        const model *member = members[random_below(seed, 2)];

        types[i] = member->type;
        lengths[i] = random_count(seed, 2);
        offsets[i] = random_below(seed, 2) == 0 ? m->upper : random_within(seed, -200, 200);
        place(m, member, lengths[i], offsets[i]);
    }
    ASSERT_EQ(OSC_OK, osc_type_struct(count, lengths, offsets, types, &m->type));
    while (!m->resized && extent_of(m) % m->alignment != 0)
        m->upper++;
}

model *model_random(uint64_t *seed, unsigned element, int depth)
{
    static void (*const makers[])(uint64_t *, model *, const model *) = {
        make_contiguous, make_vector,   make_vector, make_indexed,
        make_indexed,    make_subarray, make_resized};

    if (depth == 0)
        return model_predefined(
            element != 0 ? element : 1 + (unsigned)random_below(seed, OSC__LENGTH(predefined)));
    model *m = model_empty(), *members[2] = {model_random(seed, element, depth - 1), NULL};
    size_t choice = random_below(seed, OSC__LENGTH(makers) + 2);

    if (choice < OSC__LENGTH(makers)) {
        makers[choice](seed, m, members[0]);
    } else {
        members[1] = model_random(seed, element, (int)random_below(seed, (size_t)depth));
        make_struct(seed, m, members);
        model_free(members[1]);
    }
    bool too_large = m->size > MODEL_MOST_BYTES || labs(extent_of(m)) > 8 * MODEL_MOST_BYTES;
    model_free(too_large ? m : members[0]);
    return too_large ? members[0] : m;
}

ptrdiff_t model_offset(const model *m, size_t index)
{
    return m->offsets[index % m->size] + (ptrdiff_t)(index / m->size) * extent_of(m);
}

void model_span(const model *m, size_t bytes, ptrdiff_t *low, ptrdiff_t *high)
{
    *low = PTRDIFF_MAX;
    *high = PTRDIFF_MIN;
    for (size_t i = 0; i < bytes; i++) {
        ptrdiff_t offset = model_offset(m, i);

        *low = offset < *low ? offset : *low;
        *high = offset >= *high ? offset + 1 : *high;
    }
}

buffer buffer_for(uint64_t *seed, const model *m, size_t bytes)
{
    buffer b;
    ptrdiff_t high;

    model_span(m, bytes, &b.low, &high);
    b.bytes = (size_t)(high - b.low);
    b.actual = malloc(b.bytes);
    b.expected = malloc(b.bytes);
    ASSERT(b.actual != NULL && b.expected != NULL);
    random_fill(seed, b.actual, b.bytes);
    memcpy(b.expected, b.actual, b.bytes);
    return b;
}

uintptr_t buffer_base(const buffer *b)
{
    return (uintptr_t)b->actual - (uintptr_t)b->low;
}

unsigned char *buffer_expected(const buffer *b, const model *m, size_t index)
{
    return b->expected + (model_offset(m, index) - b->low);
}

void buffer_check_and_free(buffer *b)
{
    ASSERT_MEM_EQ(b->expected, b->actual, b->bytes);
    free(b->actual);
    free(b->expected);
}
