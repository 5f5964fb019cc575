/* test/model/print.c: lists a program, for whoever has to find out why it failed. */
#include "test/model/program.h"

enum { BLOCKS_SHOWN = 4 };

static void print_type(FILE *out, const datatype *type);

static void print_blocks(FILE *out, const datatype *type)
{
    fprintf(out, "%zu blocks:", type->count);
    for (size_t i = 0; i < type->count && i < BLOCKS_SHOWN; i++) {
        fprintf(out, " %zu@%td", type->lengths != NULL ? type->lengths[i] : 1, type->offsets[i]);
        if (type->constructor == STRUCT) {
            fputc(' ', out);
            print_type(out, type->members[i]);
        }
    }
    fputs(type->count > BLOCKS_SHOWN ? " ..." : "", out);
}

static void print_arguments(FILE *out, const datatype *type)
{
    switch (type->constructor) {
    case CONTIGUOUS:
        fprintf(out, "%zu", type->count);
        break;
    case VECTOR:
    case HVECTOR:
        fprintf(out, "%zu, %zu, %td", type->count, type->length, type->stride);
        break;
    case SUBARRAY:
        fputs(type->order == OSC_ROW_MAJOR ? "rows" : "columns", out);
        for (size_t d = 0; d < type->count; d++)
            fprintf(out, " %zu@%zu/%zu", type->subsizes[d], type->starts[d], type->sizes[d]);
        break;
    case RESIZED:
        fprintf(out, "%td, %td", type->lower_bound, type->extent);
        break;
    default:
        print_blocks(out, type);
    }
}

static void print_type(FILE *out, const datatype *type)
{
    static const char *const names[] = {"",         "contiguous", "vector",   "hvector", "indexed",
                                        "hindexed", "struct",     "subarray", "resized"};

    if (type->constructor == PREDEFINED) {
        fputs(type->element->name, out);
        return;
    }
    fprintf(out, "%s(", names[type->constructor]);
    print_arguments(out, type);
    if (type->inner != NULL) {
        fputs(", ", out);
        print_type(out, type->inner);
    }
    fputc(')', out);
}

static void print_layout(FILE *out, const char *role, const layout *side)
{
    if (side->type == NULL)
        return;
    fprintf(out, "; %s %zu x ", role, side->count);
    print_type(out, side->type);
}

static void print_operation(FILE *out, const operation *op)
{
    static const char *const actions[] = {
        "put",  "get",  "accumulate", "get_accumulate", "fetch_and_op", "compare_and_swap",
        "load", "store"};
    static const char *const ops[] = {"sum", "prod", "min",  "max", "minloc", "maxloc",  "land",
                                      "lor", "lxor", "band", "bor", "bxor",   "replace", "no_op"};

    fprintf(out, "%s%s", actions[op->action], op->typed ? "_typed" : "");
    if (is_atomic(op) && op->action != COMPARE_AND_SWAP)
        fprintf(out, " %s", ops[op->op]);
    fprintf(out, " on %d, %zu bytes within [%td, %td), from byte %zu", op->target, op->bytes,
            (ptrdiff_t)op->offset + op->remote.map.low, (ptrdiff_t)op->offset + op->remote.map.high,
            op->offset);
    if (op->counter != NO_COUNTER)
        fprintf(out, ", counter %d", op->counter);
    fprintf(out, "%s%s", op->with_request ? ", request" : "", op->absolute ? ", absolute" : "");
    print_layout(out, "target", &op->remote);
    if (op->typed && writes(op))
        print_layout(out, "source", &op->from);
    if (op->typed && fetches(op))
        print_layout(out, "result", &op->result);
}

static void print_synchronisation(FILE *out, const step *taken)
{
    static const char *const kinds[] = {"",       "barrier",       "fence",         "post",
                                        "start",  "complete",      "wait",          "lock",
                                        "unlock", "flush",         "flush_local",   "order",
                                        "notify", "await_counter", "await_requests"};
    static const struct {
        int flag;
        const char *name;
    } modes[] = {{OSC_MODE_NOCHECK, "nocheck"},
                 {OSC_MODE_NOSTORE, "nostore"},
                 {OSC_MODE_NOPUT, "noput"},
                 {OSC_MODE_NOPRECEDE, "noprecede"},
                 {OSC_MODE_NOSUCCEED, "nosucceed"}};

    fputs(kinds[taken->kind], out);
    if (taken->target != EVERY_RANK)
        fprintf(out, " on %d", taken->target);
    else if (taken->kind >= LOCK && taken->kind <= FLUSH_LOCAL)
        fputs("_all", out);
    if (taken->kind == LOCK && taken->lock == OSC_LOCK_EXCLUSIVE)
        fputs(" exclusive", out);
    if (taken->kind == NOTIFY || taken->kind == AWAIT_COUNTER)
        fprintf(out, ", counter %d", taken->counter);
    for (int rank = 0; rank < MAX_RANKS; rank++)
        if (has(taken->group, rank))
            fprintf(out, " %d", rank);
    for (size_t i = 0; i < LENGTH(modes); i++)
        if ((taken->mode & modes[i].flag) != 0)
            fprintf(out, " %s", modes[i].name);
}

static void print_window(FILE *out, const program *plan)
{
    static const char *const kinds[] = {"allocated", "shared", "created", "over osc_alloc memory",
                                        "dynamic"};
    static const char *const uses[] = {"auto", "never", "always"};
    const osc_win_options *common = &plan->parts[0].options;

    fprintf(out, "window (ranks are its team's): %s, %d counters%s%s\n", kinds[plan->kind],
            plan->counters, common->hardware_atomics ? ", hardware_atomics" : "",
            common->no_locks ? ", no_locks" : "");
    for (int rank = 0; rank < plan->ranks; rank++) {
        const part *its = &plan->parts[rank];
        fprintf(out,
                "  rank %d: %zu bytes, unit %zu, skew %zu, use_mapping %s, use_rdma %s, "
                "coalesce %s, eager_limit %zu\n",
                rank, its->bytes, its->unit, its->skew, uses[its->options.use_mapping],
                uses[its->options.use_rdma], uses[its->options.coalesce], its->options.eager_limit);
    }
}

void program_print(FILE *out, const program *plan, const step *marked)
{
    print_window(out, plan);
    for (const step *taken = plan->steps; taken != NULL; taken = taken->next) {
        fprintf(out, "%s rank %d: ", taken == marked ? "==>" : "   ", taken->rank);
        if (taken->kind == OPERATE)
            print_operation(out, taken->operation);
        else
            print_synchronisation(out, taken);
        fputc('\n', out);
    }
}
