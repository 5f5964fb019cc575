/* test/model/datatype.c: random datatypes, each with a list of every byte that it names.
 *
 * A type is grown to hold a given number of records. Its extent always covers its data, so its
 * repeats never overlap and it may be written through. */
#include "test/model/datatype.h"

enum { MAX_DEPTH = 4 };

typedef struct maker {
    source *from;
    const record *unit;
} maker;

static const datatype *random_type(const maker *m, size_t records, size_t depth);

/* ---- The meaning of the constructors --------------------------------------------------------- */

static datatype *new_type(source *from, constructor kind, const datatype *inner, size_t bytes)
{
    datatype *type = KEEP(from, datatype, 1);

    type->constructor = kind;
    type->inner = inner;
    type->map.offsets = KEEP(from, int32_t, bytes);
    type->alignment = 1;
    return type;
}

/* Widens the bounds of `type` to take in one `inner` at byte `offset`. */
static void cover(datatype *type, const datatype *inner, ptrdiff_t offset, bool is_first)
{
    ptrdiff_t lower = offset + inner->lower_bound, upper = lower + inner->extent;
    ptrdiff_t low = offset + inner->map.low, high = offset + inner->map.high;

    if (!is_first) {
        lower = lesser(lower, type->lower_bound);
        upper = greater(upper, type->lower_bound + type->extent);
    }
    type->lower_bound = lower;
    type->extent = upper - lower;
    type->alignment = greater(type->alignment, inner->alignment);
    type->explicit_bounds |= inner->explicit_bounds;
    if (inner->map.bytes > 0) {
        type->map.low = is_first ? low : lesser(low, type->map.low);
        type->map.high = is_first ? high : greater(high, type->map.high);
    }
}

/* Appends `length` repeats of `inner`, the first at byte `offset`. */
static void add_block(datatype *type, const datatype *inner, ptrdiff_t offset, size_t length)
{
    int32_t *next = type->map.offsets + type->map.bytes;

    if (length == 0)
        return;
    cover(type, inner, offset, type->map.bytes == 0);
    cover(type, inner, offset + ((ptrdiff_t)length - 1) * inner->extent, false);
    for (size_t i = 0; i < length; i++, offset += inner->extent)
        for (size_t byte = 0; byte < inner->map.bytes; byte++)
            *next++ = (int32_t)offset + inner->map.offsets[byte];
    type->map.bytes += length * inner->map.bytes;
}

static const datatype *predefined(source *from, const element *of)
{
    datatype *type = new_type(from, PREDEFINED, NULL, element_size(of));

    type->element = of;
    type->map.bytes = element_size(of);
    for (size_t byte = 0; byte < type->map.bytes; byte++)
        type->map.offsets[byte] = (int32_t)element_offset(of, byte);
    type->map.high = type->map.offsets[type->map.bytes - 1] + 1;
    type->extent = (ptrdiff_t)of->extent;
    type->alignment = (ptrdiff_t)element_alignment(of);
    return type;
}

static const datatype *contiguous(source *from, size_t count, const datatype *inner)
{
    datatype *type = new_type(from, CONTIGUOUS, inner, count * inner->map.bytes);

    type->count = count;
    add_block(type, inner, 0, count);
    return type;
}

static const datatype *strided(source *from, constructor kind, size_t count, size_t length,
                               ptrdiff_t stride, const datatype *inner)
{
    datatype *type = new_type(from, kind, inner, count * length * inner->map.bytes);
    const ptrdiff_t byte_stride = kind == VECTOR ? stride * inner->extent : stride;

    type->count = count;
    type->length = length;
    type->stride = stride;
    for (size_t i = 0; i < count; i++)
        add_block(type, inner, (ptrdiff_t)i * byte_stride, length);
    return type;
}

static const datatype *resized(source *from, const datatype *inner, ptrdiff_t lower_bound,
                               ptrdiff_t extent)
{
    datatype *type = new_type(from, RESIZED, inner, 0);

    type->map = inner->map;
    type->alignment = inner->alignment;
    type->lower_bound = lower_bound;
    type->extent = extent;
    type->explicit_bounds = true;
    return type;
}

/* Fills in a subarray whose arguments are set and which selects `selected` of its inner type. */
static void map_subarray(datatype *type, size_t selected)
{
    size_t whole = 1;

    for (size_t i = 0; i < selected; i++) {
        size_t rest = i, index = 0;
        whole = 1;
        for (size_t step = 0; step < type->count; step++) {
            const size_t d = type->order == OSC_COLUMN_MAJOR ? step : type->count - 1 - step;
            index += (type->starts[d] + rest % type->subsizes[d]) * whole;
            rest /= type->subsizes[d];
            whole *= type->sizes[d];
        }
        add_block(type, type->inner, (ptrdiff_t)index * type->inner->extent, 1);
    }
    type->lower_bound = 0;
    type->extent = (ptrdiff_t)whole * type->inner->extent;
    type->explicit_bounds = true;
}

/* ---- Random arguments ------------------------------------------------------------------------ */

static size_t random_divisor(source *from, size_t number)
{
    size_t divisor = 1;

    for (size_t factor = 2; number > 1; factor++) {
        if (factor * factor > number)
            factor = number;
        for (; number % factor == 0; number /= factor)
            divisor *= one_in(from, 2) ? factor : 1;
    }
    return divisor;
}

/* Often none, since neighbours that touch are what a library merges. */
static ptrdiff_t random_gap(source *from, ptrdiff_t grain)
{
    return one_in(from, 2) ? 0 : between(from, 1, 3) * grain;
}

/* The bytes from the first to the last that `length` repeats name. */
static ptrdiff_t span(const maker *m, const datatype *type, size_t length)
{
    if (length == 0)
        return 0;
    return round_up(((ptrdiff_t)length - 1) * type->extent + type->map.high - type->map.low,
                    m->unit->grain);
}

/* Gives `type` bounds that are as far apart as its data, but may lie anywhere. */
static const datatype *rebounded(const maker *m, const datatype *type)
{
    const ptrdiff_t shift = one_in(m->from, 2) ? 0 : between(m->from, -8, 8) * m->unit->grain;
    const ptrdiff_t extent = span(m, type, 1) + random_gap(m->from, m->unit->grain);

    return resized(m->from, type, type->map.low + shift, extent);
}

/* The standard pads every extent to the type's alignment, and MPI libraries only a struct's. A
 * type on which they would differ gets bounds of its own. */
static const datatype *unambiguous(const maker *m, const datatype *type)
{
    return type->explicit_bounds || type->extent % type->alignment == 0 ? type : rebounded(m, type);
}

/* ---- Random shapes --------------------------------------------------------------------------- */

const datatype *datatype_member(const datatype *type, size_t block)
{
    return type->constructor == STRUCT ? type->members[block] : type->inner;
}

/* Gives the blocks of an indexed type or a struct their offsets, in order or shuffled. */
static void place_blocks(const maker *m, datatype *type)
{
    const size_t *order = one_in(m->from, 2) ? permutation(m->from, type->count) : NULL;
    const bool in_bytes = type->constructor != INDEXED;
    const ptrdiff_t grain = in_bytes ? m->unit->grain : 1;
    ptrdiff_t next = one_in(m->from, 2) ? 0 : between(m->from, -4, 4) * grain;

    type->offsets = KEEP(m->from, ptrdiff_t, type->count);
    for (size_t i = 0; i < type->count; i++) {
        const size_t block = order != NULL ? order[i] : i, length = type->lengths[block];
        const datatype *inner = datatype_member(type, block);
        type->offsets[block] = in_bytes ? next - inner->map.low : next;
        if (length == 0) /* an empty block counts for nothing, however far away */
            type->offsets[block] += between(m->from, -1000, 1000) * grain;
        next += in_bytes ? span(m, inner, length) : (ptrdiff_t)length;
        next += random_gap(m->from, grain);
    }
    for (size_t i = 0; i < type->count; i++)
        add_block(type, datatype_member(type, i),
                  type->offsets[i] * (in_bytes ? 1 : type->inner->extent), type->lengths[i]);
}

static datatype *new_struct(const maker *m, size_t records)
{
    datatype *type = new_type(m->from, STRUCT, NULL, records * record_size(m->unit));

    type->members = KEEP(m->from, const datatype *, MAX_MEMBERS);
    type->lengths = KEEP(m->from, size_t, MAX_MEMBERS);
    return type;
}

static void add_member(datatype *type, const datatype *inner, size_t length)
{
    type->members[type->count] = inner;
    type->lengths[type->count++] = length;
}

static const datatype *finish_struct(const maker *m, datatype *type)
{
    bool plain = true;

    place_blocks(m, type);
    for (size_t i = 0; i < type->count; i++)
        plain &= !type->members[i]->explicit_bounds && type->members[i]->map.bytes > 0;
    if (!plain) /* MPI libraries disagree on its bounds */
        return rebounded(m, type);
    type->extent = round_up(type->extent, type->alignment);
    return type;
}

static const datatype *one_record(const maker *m)
{
    if (m->unit->field_count == 1)
        return predefined(m->from, m->unit->fields[0]);
    datatype *type = new_struct(m, 1);
    for (size_t i = 0; i < m->unit->field_count; i++)
        add_member(type, predefined(m->from, m->unit->fields[i]), 1);
    return finish_struct(m, type);
}

static const datatype *random_empty(const maker *m)
{
    const size_t count = below(m->from, 3);

    if (one_in(m->from, 2))
        return contiguous(m->from, 0, one_record(m));
    return strided(m->from, VECTOR, count, count == 0 ? 2 : 0, 3, one_record(m));
}

static const datatype *random_contiguous(const maker *m, size_t records, size_t depth)
{
    const size_t count = random_divisor(m->from, records);

    return contiguous(m->from, count, random_type(m, records / count, depth));
}

static const datatype *random_strided(const maker *m, size_t records, size_t depth)
{
    const size_t count = random_divisor(m->from, records);
    const size_t length = depth == 0 ? records / count : random_divisor(m->from, records / count);
    const datatype *inner = random_type(m, records / count / length, depth);
    const constructor kind = one_in(m->from, 2) ? VECTOR : HVECTOR;
    const ptrdiff_t stride = kind == VECTOR
                                 ? (ptrdiff_t)length + random_gap(m->from, 1)
                                 : span(m, inner, length) + random_gap(m->from, m->unit->grain);

    return unambiguous(
        m, strided(m->from, kind, count, length, one_in(m->from, 4) ? -stride : stride, inner));
}

static const datatype *random_indexed(const maker *m, size_t records, size_t depth)
{
    size_t left = depth == 0 ? records : random_divisor(m->from, records);
    const datatype *inner = random_type(m, records / left, depth);
    const size_t longest = one_in(m->from, 3) ? 1 : 2 + below(m->from, 2 + left / 8);
    const constructor kind = one_in(m->from, 2) ? INDEXED : HINDEXED;
    datatype *type = new_type(m->from, kind, inner, left * inner->map.bytes);

    type->lengths = KEEP(m->from, size_t, 2 * left);
    while (left > 0) {
        const size_t length = 1 + below(m->from, longest < left ? longest : left);
        if (longest > 1 && one_in(m->from, 8))
            type->lengths[type->count++] = 0;
        type->lengths[type->count++] = length;
        left -= length;
    }
    place_blocks(m, type);
    if (longest == 1)
        type->lengths = NULL;
    return unambiguous(m, type);
}

static const datatype *random_struct(const maker *m, size_t records, size_t depth)
{
    datatype *type = new_struct(m, records);

    while (records > 0) {
        const size_t share = type->count == MAX_MEMBERS - 1 ? records : below(m->from, records + 1);
        if (share > 0) {
            const size_t length = random_divisor(m->from, share);
            add_member(type, random_type(m, share / length, depth), length);
        } else if (one_in(m->from, 4)) {
            add_member(type, random_empty(m), 1);
        } else {
            add_member(type, one_record(m), 0);
        }
        records -= share;
    }
    return finish_struct(m, type);
}

static const datatype *random_subarray(const maker *m, size_t records, size_t depth)
{
    datatype *type = new_type(m->from, SUBARRAY, NULL, records * record_size(m->unit));
    size_t selected = 1;

    type->count = 1 + below(m->from, MAX_DIMENSIONS);
    type->order = one_in(m->from, 2) ? OSC_ROW_MAJOR : OSC_COLUMN_MAJOR;
    for (size_t d = 0; d < type->count; d++) {
        const size_t margin = below(m->from, 3);
        type->subsizes[d] = random_divisor(m->from, records / selected);
        type->sizes[d] = type->subsizes[d] + margin;
        type->starts[d] = below(m->from, margin + 1);
        selected *= type->subsizes[d];
    }
    type->inner = random_type(m, records / selected, depth);
    map_subarray(type, selected);
    return type;
}

static const datatype *random_resized(const maker *m, size_t records, size_t depth)
{
    return rebounded(m, random_type(m, records, depth));
}

/* The columns of a matrix: repeats that interleave, since the extent is less than the data. */
static const datatype *random_transposed(const maker *m, size_t records, size_t depth)
{
    const size_t columns = random_divisor(m->from, records);
    const size_t rows = random_divisor(m->from, records / columns);
    const datatype *entry = random_type(m, records / columns / rows, depth);
    const datatype *column = strided(m->from, VECTOR, rows, 1, (ptrdiff_t)columns, entry);

    return rebounded(m, contiguous(m->from, columns, resized(m->from, column, 0, entry->extent)));
}

/* Repeats that run backwards, since the extent is negative. */
static const datatype *random_reversed(const maker *m, size_t records, size_t depth)
{
    const size_t count = random_divisor(m->from, records);
    const datatype *inner = random_type(m, records / count, depth);

    return rebounded(m, contiguous(m->from, count, resized(m->from, inner, 0, -inner->extent)));
}

static const datatype *random_type(const maker *m, size_t records, size_t depth)
{
    static const datatype *(*const shapes[])(const maker *, size_t, size_t) = {
        random_contiguous, random_strided, random_strided,    random_strided,
        random_indexed,    random_indexed, random_indexed,    random_struct,
        random_subarray,   random_resized, random_transposed, random_reversed,
    };

    if (depth > 0)
        return PICK(m->from, shapes)(m, records, depth - 1);
    return records == 1 ? one_record(m) : contiguous(m->from, records, one_record(m));
}

/* ---- Layouts --------------------------------------------------------------------------------- */

size_t record_size(const record *unit)
{
    size_t bytes = 0;

    for (size_t i = 0; i < unit->field_count; i++)
        bytes += element_size(unit->fields[i]);
    return bytes;
}

static layout repeated(source *from, const datatype *type, size_t count)
{
    return (layout){type, count, contiguous(from, count, type)->map};
}

layout layout_plain(source *from, const element *type, size_t count)
{
    return repeated(from, predefined(from, type), count);
}

layout layout_random(source *from, const record *unit, size_t records)
{
    const maker m = {from, unit};

    if (records == 0)
        return one_in(from, 2) ? repeated(from, random_empty(&m), 2)
                               : repeated(from, random_type(&m, 2, 1), 0);
    if (one_in(from, 4))
        return repeated(from, one_record(&m), records);
    const size_t count = one_in(from, 2) ? 1 : random_divisor(from, records);
    const size_t depth = one_in(from, 2) ? 1 : 1 + below(from, MAX_DEPTH);
    return repeated(from, random_type(&m, records / count, depth), count);
}
