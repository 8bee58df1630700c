// Makes a race show in a short loop, on any number of cores.
// A patched program is compiled with -fsanitize=thread, which puts a call before each access, and is linked
// with this file in place of the sanitizer. A thread of a team sleeps before it writes. So the others run
// between the load and the store of an update. The first thread sleeps longest, so later iterations overtake
// earlier ones.
// NOLINTBEGIN(clang-diagnostic-reserved-identifier,bugprone-macro-parentheses)
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

// Both runtimes have these, and each compiler has its own <omp.h>.
int omp_in_parallel(void);
int omp_get_thread_num(void);
int omp_get_num_threads(void);

enum { PAUSE_NANOSECONDS = 40000, STACK_REACH = 1 << 16, EAGER_PAUSES = 300, LATER_PERIOD = 7 };

static _Thread_local bool has_written;

static void pause_thread(void)
{
	static _Thread_local unsigned pauses;
	if (++pauses > EAGER_PAUSES && pauses % LATER_PERIOD != 0)
		return;
	int saved = errno;
	long rank = omp_get_num_threads() - omp_get_thread_num();
	nanosleep(&(struct timespec){ .tv_nsec = rank * PAUSE_NANOSECONDS }, NULL);
	errno = saved;
}

// What lies on the first thread's stack may be shared; the others' stacks hold only their own copies.
static bool is_private(const void *address)
{
	return omp_get_thread_num() != 0 &&
	       (uintptr_t)address - (uintptr_t)__builtin_frame_address(0) < STACK_REACH;
}

static void before_write(const void *address)
{
	if (!omp_in_parallel() || is_private(address))
		return;
	pause_thread();
	has_written = true;
}

// Lets another thread overwrite a shared temporary before it is read back.
static void before_read(const void *address)
{
	static _Thread_local unsigned chances;
	if (!has_written || is_private(address))
		return;
	has_written = false;
	if (++chances % 3 == 0 && omp_in_parallel())
		pause_thread();
}

// clang-format off
#define ACCESSES(suffix) \
	void __tsan_read##suffix(void *address) { before_read(address); } \
	void __tsan_write##suffix(void *address) { before_write(address); } \
	void __tsan_unaligned_read##suffix(void *address) { before_read(address); } \
	void __tsan_unaligned_write##suffix(void *address) { before_write(address); }
ACCESSES(1) ACCESSES(2) ACCESSES(4) ACCESSES(8) ACCESSES(16) ACCESSES(_range)

#define ORDER __ATOMIC_SEQ_CST
#define FETCH(bits, type, operation) \
	type __tsan_atomic##bits##_fetch_##operation(type *at, type value) { return __atomic_fetch_##operation(at, value, ORDER); }
#define ATOMICS(bits, type) \
	FETCH(bits, type, add) FETCH(bits, type, sub) FETCH(bits, type, and) FETCH(bits, type, or) FETCH(bits, type, xor) \
	type __tsan_atomic##bits##_load(type *at) { return __atomic_load_n(at, ORDER); } \
	void __tsan_atomic##bits##_store(type *at, type value) { __atomic_store_n(at, value, ORDER); } \
	type __tsan_atomic##bits##_exchange(type *at, type value) { return __atomic_exchange_n(at, value, ORDER); } \
	int __tsan_atomic##bits##_compare_exchange_strong(type *at, type *old, type value) \
		{ return __atomic_compare_exchange_n(at, old, value, false, ORDER, ORDER); } \
	int __tsan_atomic##bits##_compare_exchange_weak(type *at, type *old, type value) \
		{ return __atomic_compare_exchange_n(at, old, value, false, ORDER, ORDER); } \
	type __tsan_atomic##bits##_compare_exchange_val(type *at, type old, type value) \
		{ return __sync_val_compare_and_swap(at, old, value); }
// NOLINTNEXTLINE(readability-non-const-parameter)
ATOMICS(8, uint8_t) ATOMICS(16, uint16_t) ATOMICS(32, uint32_t) ATOMICS(64, uint64_t)

void __tsan_atomic_thread_fence(void) { __atomic_thread_fence(ORDER); }
void __tsan_init(void) {}
void __tsan_func_entry(void) {}
void __tsan_func_exit(void) {}
void __tsan_vptr_read(void) {}
void __tsan_vptr_update(void) {}
void __tsan_ignore_thread_begin(void) {}
void __tsan_ignore_thread_end(void) {}
void *__tsan_memcpy(void *to, const void *from, size_t size) { return memcpy(to, from, size); }
void *__tsan_memmove(void *to, const void *from, size_t size) { return memmove(to, from, size); }
void *__tsan_memset(void *to, int byte, size_t size) { return memset(to, byte, size); }
// clang-format on
// NOLINTEND(clang-diagnostic-reserved-identifier,bugprone-macro-parentheses)
