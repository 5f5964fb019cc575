/* osc/base/hash.h: one step of a hash over words. It is quick, and no defence against an attacker.
 */
#ifndef OSC_BASE_HASH_H
#define OSC_BASE_HASH_H

#include "osc/base/compiler.h"

OSC__INLINE uint64_t osc__mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
    return hash ^ hash >> 32;
}

#endif
