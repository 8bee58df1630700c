// Walks along linked lists, between changes that the seed in argv[1] chooses.
#include <cstdio>
#include <cstdlib>
#include <list>

#define KERNEL __attribute__((noinline))
struct Node {
	long value;
	Node *next;
};

enum { N = 300, ROUNDS = 40 };
static long copies[2 * N];
static unsigned long state;

static int pick(int count)
{
	state = state * 6364136223846793005U + 1442695040888963407U;
	return (int)((state >> 33) % count);
}

KERNEL static long sum(const Node *node)
{
	long total = 0;
	for (; node; node = node->next) // expect dependent
		total += node->value;
	return total;
}

KERNEL static void copy_and_change(Node *node, long *into)
{
	for (; node->next; node = node->next)
		*into++ = node->value += node->next->value % 5;
}

KERNEL static Node *advance(Node *node, int steps)
{
	while (steps--)
		node = node->next;
	return node;
}

KERNEL static long sum_backwards(const std::list<long> &items)
{
	long total = 0;
	for (auto at = items.rbegin(); at != items.rend(); ++at)
		total += *at;
	return total;
}

static long by_hand()
{
	Node *head = nullptr;
	long total = 0;
	for (int i = 0; i < N; i++)
		head = new Node{ i, head };
	for (int round = 0; round < ROUNDS; round++) {
		Node *at = advance(head, pick(N / 2)), *next = at->next;
		total += sum(at) + sum(head);
		copy_and_change(pick(2) ? at : head, copies);
		switch (pick(4)) {
		case 0:
			head = new Node{ round, head };
			break;
		case 1:
			at->next = new Node{ round, next };
			break;
		case 2:
			at->next = next->next;
			delete next;
			break;
		default:
			break;
		}
	}
	return total + copies[9];
}

int main(int argc, char **argv)
{
	state = argc > 1 ? strtoul(argv[1], nullptr, 10) : 1;
	std::list<long> items(N, 3);
	long total = by_hand();
	for (int round = 0; round < ROUNDS; round++) {
		for (long &item : items)
			item += round;
		total += sum_backwards(items);
		if (!pick(3))
			items.insert(std::next(items.begin(), pick(N)), round);
		if (!pick(9))
			items.reverse();
	}
	printf("%ld\n", total);
}
