/* benchmarks/overhead/overhead.c: times the rdma route beside the bare UCX calls that it wraps, in
 * turns, on two ranks. On shared memory UCX's put is a store, so the difference is what osc would
 * add on a network card. */
#include "benchmarks/scenario_shapes.h"
#include "benchmarks/timing.h"

#include <osc/osc.h>

#include <stdio.h>
#include <string.h>
#include <ucp/api/ucp.h>

enum { REPEATS = 16, BATCHES = 21, MOST_BYTES = 4096 };

static osc_team *world;
static osc_win *win;
static ucp_worker_h worker;
static ucp_ep_h endpoint;
static ucp_rkey_h key;
static const ucp_request_param_t plain;
static const uint64_t one = 1;
static uint64_t address, source[BURST], sink[BURST];
static size_t slot[BURST];

static void need(bool holds, const char *complaint)
{
    if (holds)
        return;
    (void)fprintf(stderr, "overhead: %s\n", complaint);
    exit(1);
}

typedef struct peer_info {
    uint64_t address;
    char worker[MOST_BYTES], key[MOST_BYTES];
} peer_info;

static void start_bare_ucx(peer_info *mine)
{
    const ucp_params_t features = {.field_mask = UCP_PARAM_FIELD_FEATURES,
                                   .features = UCP_FEATURE_RMA | UCP_FEATURE_AMO64};
    const ucp_mem_map_params_t wanted = {.field_mask = UCP_MEM_MAP_PARAM_FIELD_LENGTH |
                                                       UCP_MEM_MAP_PARAM_FIELD_FLAGS,
                                         .length = WORDS * sizeof one,
                                         .flags = UCP_MEM_MAP_ALLOCATE};
    ucp_mem_attr_t got = {.field_mask = UCP_MEM_ATTR_FIELD_ADDRESS};
    ucp_context_h context;
    ucp_mem_h memory;
    ucp_address_t *name;
    void *packed;
    size_t name_bytes, key_bytes;

    need(ucp_init(&features, NULL, &context) == UCS_OK, "no context");
    need(ucp_worker_create(context, &(ucp_worker_params_t){0}, &worker) == UCS_OK, "no worker");
    need(ucp_worker_get_address(worker, &name, &name_bytes) == UCS_OK, "no address");
    need(ucp_mem_map(context, &wanted, &memory) == UCS_OK, "no memory");
    need(ucp_mem_query(memory, &got) == UCS_OK, "no memory");
    need(ucp_rkey_pack(context, memory, &packed, &key_bytes) == UCS_OK, "no key");
    need(name_bytes <= MOST_BYTES && key_bytes <= MOST_BYTES, "the address or the key is too long");
    mine->address = (uintptr_t)got.address;
    memcpy(mine->worker, name, name_bytes);
    memcpy(mine->key, packed, key_bytes);
}

/* Connects a UCX worker of its own to new memory of the other rank. */
static void connect_bare_ucx(void)
{
    static peer_info all[2];
    peer_info *mine = &all[osc_rank(world)], *other = &all[1 - osc_rank(world)];
    const ucp_ep_params_t to = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS,
                                .address = (ucp_address_t *)other->worker};

    start_bare_ucx(mine);
    OSC_CHECK(osc_allgather(world, mine, all, sizeof *mine));
    need(ucp_ep_create(worker, &to, &endpoint) == UCS_OK &&
             ucp_ep_rkey_unpack(endpoint, other->key, &key) == UCS_OK,
         "UCX does not connect");
    address = other->address;
    for (int turn = 0; turn < 100; turn++) { /* both ends take part */
        ucp_worker_progress(worker);
        OSC_CHECK(osc_barrier(world));
    }
}

static inline void await(ucs_status_ptr_t request)
{
    if (request == NULL)
        return;
    need(!UCS_PTR_IS_ERR(request), "a UCX call failed");
    while (ucp_request_check_status(request) == UCS_INPROGRESS)
        ucp_worker_progress(worker);
    ucp_request_free(request);
}

typedef enum action { PUT, GET, ADD, FETCH_ADD } action;

static inline __attribute__((always_inline)) void by_ucx(action what, size_t k)
{
    const uint64_t at = address + slot[k] * sizeof one;
    const ucp_request_param_t atomic = {
        .op_attr_mask =
            UCP_OP_ATTR_FIELD_DATATYPE | (what == FETCH_ADD ? UCP_OP_ATTR_FIELD_REPLY_BUFFER : 0),
        .datatype = ucp_dt_make_contig(sizeof one),
        .reply_buffer = sink};

    await(what == PUT ? ucp_put_nbx(endpoint, &source[k], sizeof one, at, key, &plain)
          : what == GET
              ? ucp_get_nbx(endpoint, &sink[k], sizeof one, at, key, &plain)
              : ucp_atomic_op_nbx(endpoint, UCP_ATOMIC_OP_ADD, &one, 1, at, key, &atomic));
}

static inline __attribute__((always_inline)) void by_osc(action what, size_t k)
{
    OSC_CHECK(what == PUT   ? osc_put(win, 1, slot[k], &source[k], sizeof one)
              : what == GET ? osc_get(win, 1, slot[k], &sink[k], sizeof one)
              : what == ADD ? osc_accumulate(win, 1, slot[k], &one, 1, OSC_UINT64, OSC_SUM)
                            : osc_fetch_and_op(win, 1, slot[k], &one, sink, OSC_UINT64, OSC_SUM));
}

/* Nanoseconds an operation, with a flush after each `burst` of them. */
static inline __attribute__((always_inline)) double time_batch(bool is_osc, action what,
                                                               size_t burst)
{
    const double start = now();

    for (size_t done = 0; done < (size_t)REPEATS * BURST; done += burst) {
        for (size_t k = 0; k < burst; k++)
            is_osc ? by_osc(what, k) : by_ucx(what, k);
        if (is_osc)
            OSC_CHECK(osc_flush(win, 1));
        else
            await(ucp_ep_flush_nbx(endpoint, &plain));
    }
    return (now() - start) * 1e9 / REPEATS / BURST;
}

static inline __attribute__((always_inline)) void measure(const char *name, action what,
                                                          size_t burst)
{
    const uint64_t before = osc_win_get_stats(win).rdma_operations;
    double bare[BATCHES], ours[BATCHES];

    for (int batch = 0; batch < BATCHES; batch++) {
        bare[batch] = time_batch(false, what, burst);
        ours[batch] = time_batch(true, what, burst);
    }
    need(osc_win_get_stats(win).rdma_operations - before == (uint64_t)BATCHES * REPEATS * BURST,
         "not every operation went by rdma");
    printf("%-12s%10.1f%10.1f%8.2f\n", name, median(bare, BATCHES), median(ours, BATCHES),
           median(ours, BATCHES) / median(bare, BATCHES));
}

static void measure_all(void)
{
    printf("%-12s%10s%10s%8s  (UCX %s)\n", "ns a call", "bare UCX", "osc", "ratio",
           ucp_get_version_string());
    OSC_CHECK(osc_lock_all(win, 0));
    measure("put8", PUT, 1);
    measure("get8", GET, 1);
    measure("fadd8", FETCH_ADD, 1);
    measure("put8_burst", PUT, BURST);
    measure("add8_burst", ADD, BURST);
    measure("get8_burst", GET, BURST);
    OSC_CHECK(osc_unlock_all(win));
    for (size_t k = 0; k < BURST; k++)
        need(sink[k] == source[k] + (uint64_t)BATCHES * REPEATS, "osc moved the wrong data");
}

int main(void)
{
    const osc_options job = {.use_rdma = OSC_ALWAYS};
    const osc_win_options options = {.use_mapping = OSC_NEVER, .hardware_atomics = true};
    uint64_t *memory;

    OSC_CHECK(osc_init(&job, &world));
    need(osc_size(world) == 2, "two ranks are needed");
    OSC_CHECK(osc_win_allocate(world, WORDS * sizeof one, sizeof one, &options, &memory, &win));
    connect_bare_ucx();
    for (size_t k = 0; k < BURST; k++) {
        source[k] = 1 + k % 97;
        slot[k] = scattered(k);
    }
    if (osc_rank(world) == 0)
        measure_all();
    OSC_CHECK(osc_win_free(win));
    OSC_CHECK(osc_finalize(world));
}
