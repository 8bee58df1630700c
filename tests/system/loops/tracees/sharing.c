// The run knows memory behind a pointer by its line, and a local by its slot. Both may be shared.
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline))
enum { COUNT = 4000, BINS = 8 };

struct tally {
	long *bins, total, outside;
};

// clang-format off
// NOLINTBEGIN
APART void fields(struct tally *into, const int *keys, int n)
{
	for (int i = 0; i < n; i++) { // expect reduction row=into->bins:fold row=into->total:fold
		into->total++; into->bins[keys[i] & 7]++;
	}
}

APART void branches(struct tally *into, const int *keys, int n)
{
	for (int i = 0; i < n; i++) { // expect reduction row=into->bins:fold row=into->outside:fold
		if (keys[i] >= BINS) into->outside++; else into->bins[keys[i]]++;
	}
}

APART void pointers(long *sum, long *counts, const int *keys, int n)
{
	for (int i = 0; i < n; i++) { // expect reduction row=counts:fold row=sum:fold
		*sum += keys[i]; counts[keys[i]]++;
	}
}

APART void latest(long *sum, long *seen, const int *keys, int n)
{
	for (int i = 0; i < n; i++) { // expect unsafe
		*sum += keys[i]; seen[keys[i]] = i;
	}
}

APART void beside(long *sum, long *out, const int *keys, int n)
{
	for (int i = 0; i < n; i++) { // expect reduction row=out:disjoint
		out[i] = keys[i]; *sum += keys[i];
	}
}

// The caller passes its `cell` for `block`.
APART void swapped(long *restrict block, long *restrict cell, const int *keys, int n)
{
	for (int i = 0; i < n; i++) { // expect unsafe
		*block += keys[i]; cell[keys[i]] = i;
	}
}

APART void unnamed(struct tally *into, long *counts, const int *keys, int n)
{
	for (int i = 0; i < n; i++) { // expect reduction row=counts:fold
		into->bins[keys[i] & 1]++; counts[keys[i] & 7] += i;
	}
}

APART void joined(long *counts, long *total, const int *keys, int n)
{
	for (int i = 0; i < n; i++) { // expect unsafe
		counts[keys[i]]++; ++*total;
	}
	for (int i = 0; i < n; i++) { // expect unsafe
		counts[keys[i]]++;
		++*total;
	}
}

APART void joined_beside(long *counts, long *total, long *other, const int *keys, int n)
{
	for (int i = 0; i < n; i++) { counts[keys[i]]++; ++*total; ++*other; } // expect unsafe
}
// NOLINTEND
// clang-format on

long cells[BINS], *cursor = cells;

APART void initialised(int n)
{
	for (int i = 0; i < n; i++) { // expect unsafe row=cells:fold
		cursor[i % BINS]++;
		cells[0]++;
	}
}

struct stack {
	long items[64];
	int top;
};

APART long work(struct stack *stack, int seed)
{
	stack->top = 0;
	for (int i = 0; i < 64; i++)
		stack->items[stack->top++] = (long)i * seed;
	return stack->items[seed % 64];
}

APART long slots(int n)
{
	long results[COUNT] = { 0 };
	struct stack kept;
	for (int i = 0; i < n; i++) { // expect parallel
		struct stack fresh;
		results[i] = work(&fresh, i);
	}
	work(&kept, n);
	for (int i = 0; i < n; i++) // expect dependent
		kept.items[i % 64] = kept.items[(i + 63) % 64] * 3 % 1001 + results[i];
	return kept.items[1];
}

int main(int one, char **arguments)
{
	(void)arguments;
	static int keys[COUNT];
	int n = COUNT * one;
	for (int i = 0; i < n; i++)
		keys[i] = i * 7 % (BINS + 3);
	struct tally tally = { calloc(BINS, sizeof(long)), 0, 0 };
	long *cell = calloc(1, sizeof(long)), *block = calloc(n, sizeof(long));
	fields(&tally, keys, n);
	branches(&tally, keys, n);
	pointers(cell, block, keys, n);
	latest(cell, block, keys, n);
	swapped(cell, block, keys, n);
	struct tally other = { calloc(BINS, sizeof(long)), 0, 0 };
	unnamed(&other, tally.bins, keys, n);
	free(other.bins);
	joined(block, block, keys, n);
	initialised(n);
	joined_beside(block, block, cell, keys, n);
	beside(cell, block, keys, n);
	printf("%ld %ld %ld %ld\n", tally.bins[1] + tally.total + tally.outside, *cell, block[1], slots(n));
	free(tally.bins);
	free(cell);
	free(block);
}
