// Needs little memory itself, and makes a tracer need much: each round keeps many small blocks or list nodes,
// or fills a large one.
#include <stdint.h>
#include <sys/resource.h>

#include "repeat.h"

enum { BLOCKS_A_ROUND = 100000, LARGE_BYTES = 64 << 20 };

static void keep_small_blocks(void)
{
	for (int count = 0; count < BLOCKS_A_ROUND; count++) {
		volatile int *block = malloc(4 * sizeof(*block));
		CHECK(block);
		block[1] = count;
	}
}

static void keep_list_nodes(void)
{
	static struct node {
		struct node *next;
		long value;
	} * list;
	for (int count = 0; count < BLOCKS_A_ROUND; count++) {
		struct node *node = malloc(sizeof(*node));
		CHECK(node);
		*node = (struct node){ list, count };
		list = node;
	}
	CHECK(list->next);
}

static void fill_large_block(void)
{
	uint8_t *block = malloc(LARGE_BYTES);
	CHECK(block);
	for (size_t at = 0; at < LARGE_BYTES; at += 61)
		((volatile uint8_t *)block)[at] = 1;
	free(block);
}

int main(int argc, char **argv)
{
	(void)argc;
	CHECK(setrlimit(RLIMIT_DATA, &(struct rlimit){ RLIM_INFINITY, RLIM_INFINITY }) == 0);
	repeat(argv[1], is(argv[2], "small")   ? keep_small_blocks
	                : is(argv[2], "nodes") ? keep_list_nodes
	                                       : fill_large_block);
	return 0;
}
