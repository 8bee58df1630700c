#include "core/memory.h"

#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "core/huge_pages.h"

enum { PAGE_BYTES = 4096, HUGE_PAGE_BYTES = 2 << 20 };

static void (*out_of_memory_handler)(void);
static bool prefers_huge_pages;

static _Thread_local struct {
	ph_allocation_watcher *watcher;
	void *context;
	size_t allowance;
} watch;

void ph_watch_allocations(ph_allocation_watcher *watcher, void *context)
{
	watch.watcher = watcher;
	watch.context = context;
	watch.allowance = 0;
}

static void announce(size_t count, size_t size)
{
	size_t bytes;
	if (__builtin_mul_overflow(count, size, &bytes))
		return;
	if (ph_likely(bytes < watch.allowance))
		watch.allowance -= bytes;
	else
		watch.allowance = watch.watcher ? watch.watcher(watch.context, bytes, false) : SIZE_MAX;
}

void ph_on_out_of_memory(void (*handler)(void))
{
	out_of_memory_handler = handler;
}

void ph_out_of_memory(void)
{
	if (watch.watcher)
		watch.watcher(watch.context, 0, true);
	if (out_of_memory_handler)
		out_of_memory_handler();
	abort();
}

static void *checked(void *block)
{
	if (!block)
		ph_out_of_memory();
	return block;
}

void ph_prefer_huge_pages(void)
{
	prefers_huge_pages = true;
}

static void *advised(void *block, size_t size)
{
	size_t before = (uintptr_t)checked(block) % PAGE_BYTES;
	if (size >= HUGE_PAGE_BYTES &&
	    prefers_huge_pages) // all of its mapping, which can then still be moved
		madvise((char *)block - before, before + malloc_usable_size(block), MADV_HUGEPAGE);
	return block;
}

void *ph_calloc(size_t count, size_t size)
{
	announce(count, size);
	return advised(calloc(count ? count : 1, size ? size : 1), count * size);
}

void *ph_realloc(void *block, size_t count, size_t size)
{
	announce(count, size);
	return advised(reallocarray(block, count ? count : 1, size ? size : 1), count * size);
}

void *ph_memdup(const void *from, size_t size)
{
	announce(1, size);
	void *copy = advised(malloc(size ? size : 1), size);
	return size ? memcpy(copy, from, size) : copy;
}

char *ph_strdup(const char *text)
{
	return text ? checked(strdup(text)) : NULL;
}

char *ph_vformat(const char *format, va_list args)
{
	char *text;
	if (vasprintf(&text, format, args) < 0)
		ph_out_of_memory();
	return text;
}

char *ph_format(const char *format, ...)
{
	va_list args;
	va_start(args, format);
	char *text = ph_vformat(format, args);
	va_end(args);
	return text;
}
