// C's lists as programs use them, and two things that are not lists.
#include <search.h>
#include <stdlib.h>
#include <sys/queue.h>

#include "work.h"

struct job {
	int id;
	struct job *next;
};

struct fifo {
	struct job *head, *tail;
};

struct stack {
	int *data;
	size_t top, capacity;
};

struct sheet {
	long value;
	SLIST_ENTRY(sheet) link;
};

struct tree {
	struct tree *left, *right;
};

SLIST_HEAD(, sheet)
pile; // expect pile kind=linked-list op=insert:20 op=delete:20 phase=insert-front phase=delete-front
struct job *buckets[4]; // expect buckets[] instances=4 length=5 op=insert:20
struct tree *root;      // expect root absent
int table[64];          // expect table op=sort:1 op=search:9

OPAQUE static void enqueue(struct fifo *fifo, int id)
{
	struct job *job = calloc(1, sizeof(*job));
	job->id = id;
	*(fifo->tail ? &fifo->tail->next : &fifo->head) = job;
	fifo->tail = job;
}

OPAQUE static void dequeue(struct fifo *fifo)
{
	struct job *job = fifo->head;
	sink = job->id;
	fifo->head = job->next;
	free(job);
}

OPAQUE static void push(struct stack *stack, int value)
{
	if (stack->top == stack->capacity) {
		stack->capacity = stack->capacity ? 2 * stack->capacity : 1;
		stack->data = realloc(
			stack->data,
			stack->capacity * sizeof(int)); // NOLINT(bugprone-suspicious-realloc-usage): a test
	}
	stack->data[stack->top++] = value;
}

OPAQUE static int pop(struct stack *stack)
{
	return stack->data[--stack->top];
}

OPAQUE static void through_queue_and_stack(int n)
{
	struct fifo jobs = { 0 }; // expect jobs.head length=6 op=insert:200 op=delete:195 hint=queue
	struct stack undo = {
		0
	}; // expect undo kind=growable-array length=200 op=delete:200 phase=insert-back phase=delete-back
	for (int i = 0; i < n; i++) {
		enqueue(&jobs, i);
		if (i >= 5)
			dequeue(&jobs);
		push(&undo, i);
	}
	// NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the last jobs stay queued, as the expectation says
	while (undo.top)
		sink = pop(&undo);
	free(undo.data);
}

OPAQUE static void add_to_globals(int i)
{
	struct sheet *entry = malloc(sizeof(*entry));
	entry->value = i;
	SLIST_INSERT_HEAD(&pile, entry, link);
	struct job *job = malloc(sizeof(*job));
	job->next = buckets[i % 4];
	buckets[i % 4] = job;
	struct tree *tree = calloc(1, sizeof(*tree));
	tree->left = root;
	root = tree;
}

struct job *volatile spare; // expect spare op=reverse:0 op=delete:3 op=insert:13

/** Begins as a reversal does. */
OPAQUE static void take_three(void)
{
	for (int i = 0; i < unknown(10); i++) {
		struct job *job = malloc(sizeof(*job));
		job->next = spare;
		spare = job;
	}
	struct job *taken = NULL;
	for (int i = 0; i < unknown(3); i++) {
		struct job *job = spare;
		spare = job->next;
		job->next = taken;
		taken = job;
	}
	if (taken && taken->next)
		sum(&taken->next->id, 1);
}

OPAQUE static void read_briefly(void)
{
	int fresh[40]; // expect fresh instances=20 no-hint=frequent-long-read
	fill(fresh, unknown(40));
	for (int step = 0; step < 3; step++)
		sum(fresh, unknown(40));
}

static int by_value(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

int main(void)
{
	through_queue_and_stack(unknown(200));
	for (int i = 0; i < unknown(20); i++)
		add_to_globals(i);
	for (int i = 0; i < unknown(20); i++)
		read_briefly();
	take_three();
	while (!SLIST_EMPTY(&pile)) {
		struct sheet *entry = SLIST_FIRST(&pile);
		SLIST_REMOVE_HEAD(&pile, link);
		free(entry);
	}
	size_t count = unknown(64);
	for (size_t i = 0; i < count; i++)
		table[i] = (int)(i * 27 % count);
	for (int key = 1; key < 10; key++)
		sink = (long)lfind(&key, table, &count, sizeof(int), by_value);
	qsort(table, count, sizeof(int), by_value);
	return root == NULL;
}
