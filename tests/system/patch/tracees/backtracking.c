// Loops around recursive calls that are not safe as loops. The comments give each function's evidence.
#include <stdio.h>
#include <stdlib.h>

#define KEPT __attribute__((noinline)) static

struct node {
	struct node *parent, *child, *next;
	unsigned value, mail;
};

static int fits(const char *rows, int count)
{
	for (int i = 0; i < count - 1; i++)
		if (rows[i] == rows[count - 1] || abs(rows[i] - rows[count - 1]) == count - 1 - i)
			return 0;
	return 1;
}

KEPT void queens(int n, int depth, char *rows, int *found) // proved
{
	int i, below;
	*found = n == depth;
	if (n == depth)
		return;
	for (i = 0; i < n; i++) {
		rows[depth] = (char)i;
		if (fits(rows, depth + 1)) {
			queens(n, depth + 1, rows, &below);
			*found += below;
		}
	}
}

KEPT long digits(int *chosen, int depth, int n) // proved
{
	long sum = 0;
	if (depth >= n) {
		for (int i = 0; i < n; i++)
			sum = sum * 3 % 1009 + chosen[i];
		return sum;
	}
	for (int digit = 0; digit < 3; digit++) {
		chosen[depth] = digit;
		if (digit == 2 && depth && chosen[depth - 1] == 2)
			continue;
		sum += digits(chosen, depth + 1, n);
	}
	return sum;
}

// It reads what the calls before left further on.
KEPT long looks_ahead(int *chosen, int depth, int n) // none
{
	long sum = 0;
	if (depth >= n)
		return 1;
	for (int digit = 0; digit < 2; digit++) {
		chosen[depth] = digit;
		sum += chosen[depth + 1] + 1;
		sum += looks_ahead(chosen, depth + 1, n);
	}
	return sum;
}

// It reads the choice of the iteration before.
KEPT long looks_back(int *chosen, int depth, int n) // none
{
	long sum = 0;
	if (depth >= n)
		return chosen[depth - 1];
	for (int digit = 0; digit < 2; digit++) {
		if (digit || !depth)
			chosen[depth] = digit;
		sum += looks_back(chosen, depth + 1, n);
	}
	return sum;
}

// Its caller reads the last path.
KEPT long leaves_path(int *chosen, int depth, int n) // none
{
	long sum = 0;
	if (depth >= n)
		return 1;
	for (int digit = 0; digit < 2; digit++) {
		chosen[depth] = digit + depth;
		sum += leaves_path(chosen, depth + 1, n);
	}
	return sum;
}

KEPT long weigh(const struct node *node) // proved
{
	long sum = node->value % 100;
	for (const struct node *child = node->child; child; child = child->next)
		sum += weigh(child);
	return sum;
}

// Its sum has an order.
KEPT unsigned digest(const struct node *node) // none
{
	unsigned sum = node->value;
	for (const struct node *child = node->child; child; child = child->next)
		sum = sum * 31 + digest(child);
	return sum;
}

static void churn(unsigned *value)
{
	unsigned mixed = *value;
	for (int round = 0; round < 300; round++)
		mixed = (mixed ^ mixed >> 15) * 2246822519U + 1;
	*value = mixed;
}

KEPT void push_down(struct node *node, int depth) // observed
{
	churn(&node->value);
	for (struct node *child = node->child; child; child = child->next)
		if (depth < 9)
			push_down(child, depth + 1);
}

KEPT void mail_parent(struct node *node) // observed
{
	struct node *child = node->child;
	while (child) {
		mail_parent(child);
		child = child->next;
	}
	node->value += node->mail;
	churn(&node->value);
	if (node->parent)
		node->parent->mail = node->parent->mail * 31 + node->value;
}

// Calls meet before their loops have ended.
KEPT void mail_root(struct node *node, struct node *root) // none
{
	for (struct node *child = node->child; child; child = child->next)
		mail_root(child, root);
	churn(&node->value);
	root->mail = root->mail * 31 + node->value;
}

static struct node *plant(int count)
{
	struct node *nodes = calloc(count, sizeof(*nodes));
	for (int at = count - 1; at > 0; at--) {
		struct node *parent = &nodes[(at - 1) / 4];
		nodes[at] = (struct node){ parent, nodes[at].child, parent->child, at, 0 };
		parent->child = &nodes[at];
	}
	return nodes;
}

int main(int argc, char **argv)
{
	int size = argc > 1 ? atoi(argv[1]) : 0, n = size / 2 + 1, found;
	char *rows = malloc(n);
	int first[20] = { 0 }, second[20] = { 0 }, third[20] = { 0 }, fourth[20] = { 0 };
	queens(n, 0, rows, &found);
	free(rows);
	printf("%d %ld\n", found, digits(first, 0, n));
	printf("%ld %ld\n", looks_ahead(second, 0, n), looks_back(third, 0, n));
	printf("%ld", leaves_path(fourth, 0, n));
	printf(" %d\n", fourth[n - 1]);
	struct node *tree = plant(30 * size + 1);
	push_down(tree, 0);
	mail_parent(tree);
	mail_root(tree, tree);
	printf("%ld %u %u\n", weigh(tree), digest(tree), tree->mail);
	free(tree);
}
