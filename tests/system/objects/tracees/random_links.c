// Random operations on C's linked lists: one written by hand, or with TAILQ that of sys/queue.h.
#include <sys/queue.h>

#ifdef TAILQ
#define EDITS (FRONT | BACK | MIDDLE)
#else
#define EDITS (FRONT | BACK | MIDDLE | REVERSE)
#endif
#include "random_edits.h"

#ifdef TAILQ
struct node {
	long value;
	TAILQ_ENTRY(node) links;
};

TAILQ_HEAD(, node) items = TAILQ_HEAD_INITIALIZER(items);

static struct node *node_at(int index)
{
	struct node *node = TAILQ_FIRST(&items);
	while (index--)
		node = TAILQ_NEXT(node, links); // NOLINT(clang-analyzer-core.NullDereference): it is in range
	return node;
}

OPAQUE static void add(int index, int length, long value)
{
	struct node *node = malloc(sizeof(*node));
	node->value = value;
	if (index == length) {
		TAILQ_INSERT_TAIL(&items, node, links);
	} else if (index == 0) {
		TAILQ_INSERT_HEAD(&items, node, links);
	} else {
		struct node *after = node_at(index);
		TAILQ_INSERT_BEFORE(after, node, links);
	}
}

OPAQUE static void drop(int index, int length)
{
	struct node *node = node_at(index);
	TAILQ_REMOVE(&items, node, links);
	free(node);
	(void)length;
}
#else
struct node {
	long value;
	struct node *next;
};

struct node *items;

static struct node **link_to(int index)
{
	struct node **link = &items;
	while (index--)
		link = &(*link)->next;
	return link;
}

static struct node *node_at(int index)
{
	return *link_to(index);
}

OPAQUE static void add(int index, int length, long value)
{
	struct node **link = link_to(index), *node = malloc(sizeof(*node));
	*node = (struct node){ value, *link };
	*link = node;
	(void)length;
}

OPAQUE static void drop(int index, int length)
{
	struct node **link = link_to(index), *node = *link;
	*link = node->next;
	free(node);
	(void)length;
}
#endif

OPAQUE static long peek(int index)
{
	return node_at(index)->value;
}

OPAQUE static void reorder(int sorting)
{
	(void)sorting;
#ifndef TAILQ
	struct node *reversed = NULL;
	while (items) {
		struct node *node = items;
		items = node->next;
		node->next = reversed;
		reversed = node;
	}
	items = reversed;
#endif
}

int main(void)
{
	run_edits();
	return 0;
}
