// Accesses that no optimiser can remove, merge or predict.
#pragma once

#define OPAQUE __attribute__((noinline))

static volatile int zero;
static volatile long sink;

/** `n`, as a value that is known only at run time. */
static inline int unknown(int n)
{
	return n + zero;
}

OPAQUE __attribute__((unused)) static void fill(volatile int *to, int n)
{
	for (int i = 0; i < n; i++)
		to[i] = i;
}

OPAQUE __attribute__((unused)) static void sum(const volatile int *from, int n)
{
	long total = 0;
	for (int i = 0; i < n; i++)
		// NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): `unknown` hides the bounds
		total += from[i];
	sink = total;
}
