// Recursions whose stores the optimiser merges or sinks. A function's comment says what is expected of it.
// clang-format off
#include <stdio.h>
#include <stdlib.h>

struct node { struct node *left, *right; long value, total; int mark; };
static struct node nodes[1 << 12];
static int keys[1 << 12], spare[1 << 12];

__attribute__((noinline)) static long heaviest(struct node *node) // observed
{
    if (!node)
        return 0;
    long left = heaviest(node->left);
    long right = heaviest(node->right);
    if (left > right)
        node->total = left + node->value;
    else
        node->total = right + node->value;
    return node->total;
}

__attribute__((noinline)) static void sort(int *keys, int *spare, int n) // observed
{
    if (n < 2)
        return;
    int half = n / 2, i = 0, j = half, k = 0;
    sort(keys, spare, half);
    sort(keys + half, spare + half, n - half);
    while (i < half && j < n)
        if (keys[i] < keys[j])
            spare[k++] = keys[i++];
        else
            spare[k++] = keys[j++];
    while (i < half)
        spare[k++] = keys[i++];
    for (i = 0; i < k; i++)
        keys[i] = spare[i];
}

__attribute__((noinline)) static void mark(struct node *node) // observed
{
    if (!node)
        return;
    node->total = 0;
    for (int i = 0; i < node->value % 50; i++)
        node->total += i * node->value;
    node->mark = 1;
    if (node->value & 1)
        node->mark = 2;
    mark(node->left);
    mark(node->right);
}

__attribute__((noinline)) static void blame(struct node *node, struct node *root) // none
{
    if (!node)
        return;
    node->mark = 3;
    if (node->value < 0) {
        node = root;
        node->mark = 4;
    }
    blame(node->left, root);
    blame(node->right, root);
}

int main(void)
{
    for (int i = 1; i < 1 << 12; i++) {
        nodes[i] = (struct node){ .value = keys[i] = rand() % 1000 };
        *(i & 1 ? &nodes[i / 2].right : &nodes[i / 2].left) = &nodes[i];
    }
    sort(keys, spare, 1 << 12);
    mark(nodes + 1);
    blame(nodes + 1, nodes);
    printf("%ld %d %d\n", heaviest(nodes + 1), keys[77], nodes[9].mark);
}
