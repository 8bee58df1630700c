// Random operations on a C array that realloc grows.
#include <string.h>

#define EDITS (FRONT | BACK | MIDDLE)
#include "random_edits.h"

struct {
	long *values;
	int count, capacity;
} items;

OPAQUE static void add(int index, int length, long value)
{
	if (items.count == items.capacity) {
		items.capacity = items.capacity ? 2 * items.capacity : 2;
		items.values = realloc(
			items.values,
			items.capacity * sizeof(long)); // NOLINT(bugprone-suspicious-realloc-usage): a test
	}
#ifdef BY_HAND
	for (int at = length; at > index; at--)
		((volatile long *)items.values)[at] = items.values[at - 1];
	items.count++;
#else
	memmove(items.values + index + 1, items.values + index, (items.count++ - index) * sizeof(long));
	(void)length;
#endif
	items.values[index] = value;
}

OPAQUE static void drop(int index, int length)
{
#ifdef BY_HAND
	for (int at = index + 1; at < length; at++)
		((volatile long *)items.values)[at - 1] = items.values[at];
	items.count--;
#else
	memmove(items.values + index, items.values + index + 1, (--items.count - index) * sizeof(long));
	(void)length;
#endif
}

OPAQUE static long peek(int index)
{
	return items.values[index];
}

static void reorder(int sorting)
{
	(void)sorting;
}

int main(void)
{
	run_edits();
	return 0;
}
