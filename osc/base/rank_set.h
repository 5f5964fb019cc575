/* osc/base/rank_set.h: a set of ranks, which may change while it is being walked. */
#ifndef OSC_BASE_RANK_SET_H
#define OSC_BASE_RANK_SET_H

#include "osc/base/compiler.h"

typedef struct osc__rank_set {
    uint64_t *words; /* the owner's, zeroed */
    int size;        /* ranks are below this */
    int count;
} osc__rank_set;

#define OSC__FOR_EACH_RANK(rank, set)                                                              \
    for (int rank = osc__rank_set_next(set, 0); (rank) >= 0;                                       \
         (rank) = osc__rank_set_next(set, (rank) + 1))

static inline size_t osc__rank_set_words(int size)
{
    return ((size_t)size + 63) / 64;
}

static inline uint64_t osc__rank_bit(int rank)
{
    return (uint64_t)1 << ((unsigned)rank % 64);
}

static inline bool osc__rank_set_has(const osc__rank_set *set, int rank)
{
    return (set->words[(unsigned)rank / 64] & osc__rank_bit(rank)) != 0;
}

static inline void osc__rank_set_add(osc__rank_set *set, int rank)
{
    set->count += !osc__rank_set_has(set, rank);
    set->words[(unsigned)rank / 64] |= osc__rank_bit(rank);
}

static inline void osc__rank_set_remove(osc__rank_set *set, int rank)
{
    set->count -= osc__rank_set_has(set, rank);
    set->words[(unsigned)rank / 64] &= ~osc__rank_bit(rank);
}

/* For an empty set. */
static inline void osc__rank_set_become(osc__rank_set *set, int rank)
{
    set->count = 1;
    set->words[(unsigned)rank / 64] = osc__rank_bit(rank);
}

/* For a set of `rank` alone. */
static inline void osc__rank_set_empty_of(osc__rank_set *set, int rank)
{
    set->count = 0;
    set->words[(unsigned)rank / 64] = 0;
}

/* The least member that is at least `from`, or -1. */
static inline int osc__rank_set_next(const osc__rank_set *set, int from)
{
    for (; from < set->size && set->count > 0; from = (from | 63) + 1) {
        const uint64_t rest = set->words[(unsigned)from / 64] >> ((unsigned)from % 64);

        if (rest != 0)
            return from + __builtin_ctzll(rest);
    }
    return -1;
}

static inline void osc__rank_set_clear(osc__rank_set *set)
{
    OSC__FOR_EACH_RANK (rank, set)
        osc__rank_set_remove(set, rank);
}

#endif
