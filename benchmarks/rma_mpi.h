/* benchmarks/rma_mpi.h: the benchmarks' calls, spelled for MPI, whose errors are fatal already. */
#ifndef BENCHMARKS_RMA_MPI_H
#define BENCHMARKS_RMA_MPI_H

#include <mpi.h>

typedef MPI_Win rma_win;
typedef MPI_Datatype rma_type;
typedef MPI_Group rma_peer; /* a group of one rank */

#define RMA_IS_MPI true
#define RMA_DOUBLE MPI_DOUBLE
#define RMA_UINT64 MPI_UINT64_T
#define RMA_SUM MPI_SUM
#define RMA_MAX MPI_MAX
#define RMA_BXOR MPI_BXOR
#define RMA_NOPRECEDE MPI_MODE_NOPRECEDE
#define RMA_NOSUCCEED MPI_MODE_NOSUCCEED

void rma_peer_make(int rank, rma_peer *peer);

#define rma_barrier() MPI_Barrier(MPI_COMM_WORLD)
#define rma_allreduce(mine, all, type, op) MPI_Allreduce(mine, all, 1, type, op, MPI_COMM_WORLD)
#define rma_peer_free(peer) MPI_Group_free(peer)
#define rma_doubles(rows, length, stride, type)                                                    \
    (MPI_Type_vector((int)(rows), (int)(length), (int)(stride), MPI_DOUBLE, type),                 \
     MPI_Type_commit(type))
#define rma_type_free(type) MPI_Type_free(type)

/* These count 8-byte words. */
#define RMA_WORDS(count) (int)(count), MPI_UINT64_T
#define rma_sum_for_all(mine, sums, count)                                                         \
    MPI_Allreduce(mine, sums, RMA_WORDS(count), MPI_SUM, MPI_COMM_WORLD)
#define rma_sum_for_root(root, mine, sums, count)                                                  \
    MPI_Reduce(mine, sums, RMA_WORDS(count), MPI_SUM, root, MPI_COMM_WORLD)
#define rma_scan(mine, sums, count) MPI_Scan(mine, sums, RMA_WORDS(count), MPI_SUM, MPI_COMM_WORLD)
#define rma_broadcast(root, data, count) MPI_Bcast(data, RMA_WORDS(count), root, MPI_COMM_WORLD)
#define rma_allgather(mine, all, count)                                                            \
    MPI_Allgather(mine, RMA_WORDS(count), all, RMA_WORDS(count), MPI_COMM_WORLD)
#define rma_alltoall(from, to, count)                                                              \
    MPI_Alltoall(from, RMA_WORDS(count), to, RMA_WORDS(count), MPI_COMM_WORLD)

#define rma_win_allocate(bytes, base, win)                                                         \
    MPI_Win_allocate((MPI_Aint)(bytes), 8, MPI_INFO_NULL, MPI_COMM_WORLD, base, win)
#define rma_win_create(base, bytes, win)                                                           \
    MPI_Win_create(base, (MPI_Aint)(bytes), 8, MPI_INFO_NULL, MPI_COMM_WORLD, win)
#define rma_win_free(win) MPI_Win_free(win)

#define rma_fence(win, mode) MPI_Win_fence(mode, win)
#define rma_post(win, peer) MPI_Win_post(peer, 0, win)
#define rma_start(win, peer) MPI_Win_start(peer, 0, win)
#define rma_complete(win) MPI_Win_complete(win)
#define rma_wait(win) MPI_Win_wait(win)
#define rma_lock(win, rank) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, win)
#define rma_unlock(win, rank) MPI_Win_unlock(rank, win)
#define rma_lock_all(win) MPI_Win_lock_all(0, win)
#define rma_unlock_all(win) MPI_Win_unlock_all(win)
#define rma_flush(win, rank) MPI_Win_flush(rank, win)
#define rma_flush_all(win) MPI_Win_flush_all(win)
#define rma_sync(win) MPI_Win_sync(win)

/* MPI_Win_sync need not serve other ranks; a probe is the usual way to make MPI do so. */
static inline void rma_poll(rma_win win)
{
    int found;

    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    MPI_Win_sync(win);
}

/* The target's side of a call, as MPI's arguments. */
#define RMA_AT(rank, disp, count, type) rank, (MPI_Aint)(disp), (int)(count), type

#define rma_put(win, rank, disp, from, bytes)                                                      \
    MPI_Put(from, (int)(bytes), MPI_BYTE, RMA_AT(rank, disp, bytes, MPI_BYTE), win)
#define rma_get(win, rank, disp, to, bytes)                                                        \
    MPI_Get(to, (int)(bytes), MPI_BYTE, RMA_AT(rank, disp, bytes, MPI_BYTE), win)
#define rma_accumulate(win, rank, disp, from, count, type, op)                                     \
    MPI_Accumulate(from, (int)(count), type, RMA_AT(rank, disp, count, type), op, win)
#define rma_get_add(win, rank, disp, from, old, count)                                             \
    MPI_Get_accumulate(from, (int)(count), MPI_UINT64_T, old, (int)(count), MPI_UINT64_T,          \
                       RMA_AT(rank, disp, count, MPI_UINT64_T), MPI_SUM, win)
#define rma_fetch_add(win, rank, disp, value, old)                                                 \
    MPI_Fetch_and_op(value, old, MPI_UINT64_T, rank, (MPI_Aint)(disp), MPI_SUM, win)
#define rma_compare_swap(win, rank, disp, expected, desired, old)                                  \
    MPI_Compare_and_swap(desired, expected, old, MPI_UINT64_T, rank, (MPI_Aint)(disp), win)

#define rma_put_typed(win, rank, disp, layout, from, count, type)                                  \
    MPI_Put(from, (int)(count), type, RMA_AT(rank, disp, 1, layout), win)
#define rma_get_typed(win, rank, disp, layout, to, count, type)                                    \
    MPI_Get(to, (int)(count), type, RMA_AT(rank, disp, 1, layout), win)
#define rma_add_typed(win, rank, disp, layout, from, count, type)                                  \
    MPI_Accumulate(from, (int)(count), type, RMA_AT(rank, disp, 1, layout), MPI_SUM, win)

#endif
