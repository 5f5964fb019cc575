/* benchmarks/rma_osc.h: the benchmarks' calls, spelled for osc. Macros, so that osc sees each
 * size and type at the call, as it does in a user's program. */
#ifndef BENCHMARKS_RMA_OSC_H
#define BENCHMARKS_RMA_OSC_H

#include <osc/osc.h>

typedef osc_win *rma_win;
typedef osc_type rma_type;
typedef int rma_peer; /* a group of one rank */

extern osc_team *world;

#define RMA_IS_MPI false
#define RMA_DOUBLE OSC_DOUBLE
#define RMA_UINT64 OSC_UINT64
#define RMA_SUM OSC_SUM
#define RMA_MAX OSC_MAX
#define RMA_BXOR OSC_BXOR
#define RMA_NOPRECEDE OSC_MODE_NOPRECEDE
#define RMA_NOSUCCEED OSC_MODE_NOSUCCEED

#define rma_barrier() OSC_CHECK(osc_barrier(world))
#define rma_allreduce(mine, all, type, op) OSC_CHECK(osc_allreduce(world, mine, all, 1, type, op))
#define rma_peer_make(rank, peer) (*(peer) = (rank))
#define rma_peer_free(peer) ((void)(peer))
#define rma_doubles(rows, length, stride, type)                                                    \
    OSC_CHECK(osc_type_vector(rows, length, stride, OSC_DOUBLE, type))
#define rma_type_free(type) osc_type_free(*(type))

/* These count 8-byte words. */
#define rma_sum_for_all(mine, sums, count)                                                         \
    OSC_CHECK(osc_allreduce(world, mine, sums, count, OSC_UINT64, OSC_SUM))
#define rma_sum_for_root(root, mine, sums, count)                                                  \
    OSC_CHECK(osc_reduce(world, root, mine, sums, count, OSC_UINT64, OSC_SUM))
#define rma_scan(mine, sums, count)                                                                \
    OSC_CHECK(osc_scan(world, mine, sums, count, OSC_UINT64, OSC_SUM))
#define rma_broadcast(root, data, count) OSC_CHECK(osc_broadcast(world, root, data, 8 * (count)))
#define rma_allgather(mine, all, count) OSC_CHECK(osc_allgather(world, mine, all, 8 * (count)))
#define rma_alltoall(from, to, count) OSC_CHECK(osc_alltoall(world, from, to, 8 * (count)))

#define rma_win_allocate(bytes, base, win)                                                         \
    OSC_CHECK(osc_win_allocate(world, bytes, 8, NULL, base, win))
#define rma_win_create(base, bytes, win) OSC_CHECK(osc_win_create(world, base, bytes, 8, NULL, win))
#define rma_win_free(win) OSC_CHECK(osc_win_free(*(win)))

#define rma_fence(win, mode) OSC_CHECK(osc_fence(win, mode))
#define rma_post(win, peer) OSC_CHECK(osc_post(win, &(peer), 1, 0))
#define rma_start(win, peer) OSC_CHECK(osc_start(win, &(peer), 1, 0))
#define rma_complete(win) OSC_CHECK(osc_complete(win))
#define rma_wait(win) OSC_CHECK(osc_wait(win))
#define rma_lock(win, rank) OSC_CHECK(osc_lock(win, rank, OSC_LOCK_EXCLUSIVE, 0))
#define rma_unlock(win, rank) OSC_CHECK(osc_unlock(win, rank))
#define rma_lock_all(win) OSC_CHECK(osc_lock_all(win, 0))
#define rma_unlock_all(win) OSC_CHECK(osc_unlock_all(win))
#define rma_flush(win, rank) OSC_CHECK(osc_flush(win, rank))
#define rma_flush_all(win) OSC_CHECK(osc_flush_all(win))
#define rma_sync(win) OSC_CHECK(osc_sync(win))
#define rma_poll(win) OSC_CHECK(osc_sync(win))

#define rma_put(win, rank, disp, from, bytes) OSC_CHECK(osc_put(win, rank, disp, from, bytes))
#define rma_get(win, rank, disp, to, bytes) OSC_CHECK(osc_get(win, rank, disp, to, bytes))
#define rma_accumulate(win, rank, disp, from, count, type, op)                                     \
    OSC_CHECK(osc_accumulate(win, rank, disp, from, count, type, op))
#define rma_get_add(win, rank, disp, from, old, count)                                             \
    OSC_CHECK(osc_get_accumulate(win, rank, disp, from, old, count, OSC_UINT64, OSC_SUM))
#define rma_fetch_add(win, rank, disp, value, old)                                                 \
    OSC_CHECK(osc_fetch_and_op(win, rank, disp, value, old, OSC_UINT64, OSC_SUM))
#define rma_compare_swap(win, rank, disp, expected, desired, old)                                  \
    OSC_CHECK(osc_compare_and_swap(win, rank, disp, expected, desired, old, OSC_UINT64))

/* One `layout` at the target, and `count` of `type` here. */
#define rma_put_typed(win, rank, disp, layout, from, count, type)                                  \
    OSC_CHECK(                                                                                     \
        osc_put_typed(win, osc_remote(rank, disp, 1, layout), osc_local(from, count, type), NULL))
#define rma_get_typed(win, rank, disp, layout, to, count, type)                                    \
    OSC_CHECK(                                                                                     \
        osc_get_typed(win, osc_remote(rank, disp, 1, layout), osc_local(to, count, type), NULL))
#define rma_add_typed(win, rank, disp, layout, from, count, type)                                  \
    OSC_CHECK(osc_accumulate_typed(win, osc_remote(rank, disp, 1, layout),                         \
                                   osc_local(from, count, type), OSC_SUM, NULL))

#endif
