/* osc/base/compiler.h: what osc asks of gcc and clang, spelled the same in C11 and C++17. */
#ifndef OSC_BASE_COMPILER_H
#define OSC_BASE_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For fast paths, which fold to a few instructions only when they see their arguments. */
#define OSC__INLINE static inline __attribute__((always_inline))
#define OSC__COLD static inline __attribute__((cold))
/* The linkage of the public calls. The compiled library defines both as nothing, to export them. */
#ifndef OSC__API
#define OSC__API static inline
#define OSC__API_INLINE OSC__INLINE
#endif

/* For a long function with many callers, whose copies would slow every build. Without optimisation
 * gcc emits each static function that is not inline, used or not. */
#ifdef __OPTIMIZE__
#define OSC__ONE_COPY static __attribute__((noinline, unused))
#else
#define OSC__ONE_COPY static inline
#endif
#define OSC__PRINTF(text, first) __attribute__((format(printf, text, first)))

#define OSC__LIKELY(condition) __builtin_expect(!!(condition), 1)
#define OSC__UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define OSC__LENGTH(array) (sizeof(array) / sizeof *(array))

/* For words that another thread or process reads or writes at the same time. */
#define OSC__PEEK(word) __atomic_load_n(&(word), __ATOMIC_RELAXED)
#define OSC__POKE(word, value) __atomic_store_n(&(word), value, __ATOMIC_RELAXED)
#define OSC__ACQUIRE(word) __atomic_load_n(&(word), __ATOMIC_ACQUIRE)
#define OSC__RELEASE(word, value) __atomic_store_n(&(word), value, __ATOMIC_RELEASE)

enum { OSC__CACHE_LINE = 64 };
#define OSC__OWN_LINE __attribute__((aligned(64)))

/* Orders earlier stores before later loads. */
OSC__INLINE void osc__full_fence(void)
{
#if defined(__x86_64__)
    /* clang would choose mfence, which costs several times as much. */
    __asm__ volatile("lock addl $0, -128(%%rsp)" ::: "memory", "cc");
#else
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
}

/* Orders earlier loads before later loads and stores. */
OSC__INLINE void osc__acquire_fence(void)
{
#if defined(__x86_64__)
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
#else
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
#endif
}

/* Makes a full fence of the read-modify-write just before it, which on x86-64 is one already. */
OSC__INLINE void osc__fence_after_atomic(void)
{
#if defined(__x86_64__)
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
#else
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
}

OSC__INLINE void osc__cpu_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

OSC__INLINE size_t osc__min(size_t a, size_t b)
{
    return a < b ? a : b;
}

OSC__INLINE size_t osc__max(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* `unit` is a power of two, and the caller knows that the result fits. */
OSC__INLINE size_t osc__round_up(size_t value, size_t unit)
{
    return (value + unit - 1) & ~(unit - 1);
}

#endif
