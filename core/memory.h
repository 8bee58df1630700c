// core/memory.h: allocation that does not return on failure, and small helpers.
// Running out of memory goes to the handler that main installs; the guardian then frees the target.
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

enum { CACHE_LINE_BYTES = 64 };

#define ARRAY_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define ph_min(a, b) ((a) < (b) ? (a) : (b))
#define ph_max(a, b) ((a) > (b) ? (a) : (b))
// For a function whose loops should use the widest vectors that the processor has.
#ifdef __clang__
#define PH_VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define PH_VECTORIZED __attribute__((target_clones("avx2", "default"), optimize("vect-cost-model=dynamic")))
#endif

#define ph_likely(condition) __builtin_expect(!!(condition), 1)
#define ph_unlikely(condition) __builtin_expect(!!(condition), 0)
#define ph_new(type) ((type *)ph_calloc(1, sizeof(type)))

/** `handler` must not return. Without one, the process aborts. */
void ph_on_out_of_memory(void (*handler)(void));
_Noreturn void ph_out_of_memory(void);

/**
 * Is told of an allocation that is about to be made, or that has failed. Returns how many bytes may be asked
 * for before it is told again. It may also leave by longjmp; the containers of core/ are then as they were.
 */
typedef size_t ph_allocation_watcher(void *context, size_t size, bool has_failed);
/** For the calling thread. NULL ends it. */
void ph_watch_allocations(ph_allocation_watcher *watcher, void *context);

__attribute__((returns_nonnull)) void *ph_calloc(size_t count, size_t size);
__attribute__((returns_nonnull)) void *ph_realloc(void *block, size_t count, size_t size);
__attribute__((returns_nonnull)) void *ph_memdup(const void *from, size_t size);
/** NULL gives NULL. */
char *ph_strdup(const char *text);
__attribute__((format(printf, 1, 2), returns_nonnull)) char *ph_format(const char *format, ...);
__attribute__((format(printf, 1, 0), returns_nonnull)) char *ph_vformat(const char *format, va_list args);
