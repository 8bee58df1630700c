// Blocks from the program's own allocators, and structs that are in no list.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))

APART void *with_header(size_t size)
{
	size_t *header = malloc(size + 2 * sizeof(size_t));
	header[0] = size;
	return header + 2;
}

APART void *aligned(size_t size)
{
	char *raw = malloc(size + 64 + sizeof(void *));
	void **start = (void **)(((uintptr_t)raw + sizeof(void *) + 63) & -(uintptr_t)64);
	start[-1] = raw;
	return start;
}

struct arena {
	char *next, *end;
};

APART void *take(struct arena *arena, size_t size)
{
	if ((size_t)(arena->end - arena->next) < size) {
		char *chunk = malloc(1 << 16);
		arena->next = chunk + 16;
		arena->end = chunk + (1 << 16);
	}
	arena->next += size;
	return arena->next - size;
}

/** It has an allocator's signature, but only computes an address. */
APART void *byte_at(char *bytes, size_t n)
{
	if (n > 100)
		abort();
	return bytes + n;
}

struct branch {
	struct branch *left, *right;
	long key;
};

APART struct branch *grow(int depth)
{
	struct branch *made = malloc(sizeof(*made));
	*(volatile long *)&made->key = depth;
	made->left = depth ? grow(depth - 1) : NULL;
	made->right = NULL;
	return made;
}

APART void fill(volatile int *values, int count)
{
	for (int at = 0; at < count; at++)
		values[at] = at;
}

int queue[60]; // expect queue op=delete:20 kind=array

int main(int argc, __attribute__((unused)) char **argv)
{
	struct arena arena = { 0 };
	int n = 9 + argc;
	int *keys = with_header(n * sizeof(int)); // expect keys length=10 writes=10 element_size=4
	fill(keys, n);
	int *lanes = aligned(2 * n * sizeof(int)); // expect lanes length=20 writes=20
	fill(lanes, 2 * n);
	int *first = take(&arena, 4 * n * sizeof(int)); // expect first length=40 writes=40
	fill(first, 4 * n);
	int *second = take(&arena, 8 * n * sizeof(int)); // expect second length=80 writes=80
	fill(second, 8 * n);
	char *bytes = malloc(10 * n);              // expect bytes length=100 writes=2
	volatile char *inside = byte_at(bytes, n); // expect inside absent
	inside[0] = inside[1] = 1;
	struct branch *root = grow(argc - 1); // expect root kind=nodes length=1 element_size=24
	for (int left = 6 * n; left > 4 * n; left--)
		memmove(queue, queue + 1, (left - 1) * sizeof(int));
	// NOLINTNEXTLINE(clang-analyzer-*): the blocks last until the end, and `n` is at least 10
	printf("%d %ld\n", keys[1] + lanes[1] + first[1] + second[1] + bytes[n] + queue[0], root->key);
}
