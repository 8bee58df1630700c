// Recursions of several kinds. A function's comment says what is expected of it.
// clang-format off
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 1 << 20 };
static unsigned keys[MOST], spare[MOST], grid[MOST];
static long visits;

struct node {
    struct node *left, *right;
    unsigned value;
    long total;
};

static unsigned churn(unsigned x)
{
    for (int round = 0; round < 20; round++)
        x = (x ^ x >> 15) * 2246822519u + 1;
    return x;
}

static long fib(int n) // proved
{
    if (n < 2) return n;
    return fib(n - 1) + fib(n - 2);
}

static long paths(int x, int y) { return !x || !y ? 1 : paths(x - 1, y) + paths(x, y - 1); } // proved

static double area(double low, double high, int depth) // proved
{
    if (depth <= 0)
        return (high - low) / (1 + low * high);
    double middle = (low + high) / 2;
    const double left = area(low, middle, depth - 1);
    const double right = area(middle, high, depth - 1);
    return left + right;
}

static void bounds(const unsigned *v, int n, unsigned *most) // proved
{
    unsigned a, b;
    if (n < 2) {
        *most = n ? churn(*v) : 0;
        return;
    }
    bounds(v, n / 2, &a);
    bounds(v + n / 2, n - n / 2, &b);
    *most = a > b ? a : b;
}

static long count(unsigned seed, int depth) // proved
{
    long sum = 0;
    if (depth <= 0)
        return churn(seed) % 5;
    for (int child = 0; child < 3; child++)
        sum += count(3 * seed + child, depth - 1);
    return sum;
}

static void merge_sort(unsigned *v, unsigned *t, int n) // observed
{
    int half = n / 2, i = 0, j = half, k = 0;
    if (n < 2) return;
    merge_sort(v, t, half); merge_sort(v + half, t + half, n - half);
    while (i < half && j < n) t[k++] = v[j] < v[i] ? v[j++] : v[i++];
    while (i < half) t[k++] = v[i++];
    memcpy(v, t, k * sizeof *v);
}

static void quick_sort(unsigned *v, int low, int high) // observed
{
    if (low >= high)
        return;
    unsigned pivot = v[(low + high) / 2];
    int i = low, j = high;
    while (i <= j) {
        while (v[i] < pivot) i++;
        while (v[j] > pivot) j--;
        if (i <= j) {
            unsigned kept = v[i];
            v[i++] = v[j];
            v[j--] = kept;
        }
    }
    quick_sort(v, low, j);
    quick_sort(v, i, high);
}

static struct node *grow(unsigned seed, int depth) // none
{
    if (depth <= 0)
        return NULL;
    struct node *node = malloc(sizeof *node);
    node->value = churn(seed);
    node->left = grow(2 * seed, depth - 1);
    node->right = grow(2 * seed + 1, depth - 1);
    return node;
}

static long add_up(struct node *node) // observed
{
    if (!node)
        return 0;
    long below = add_up(node->left) + add_up(node->right);
    return node->total = below + churn(node->value) % 9;
}

// Only the first two and the last two are independent.
static void in_pairs(unsigned *v, int n) // observed
{
    if (n < 16) {
        for (int i = 0; i < n; i++) v[i] = v[i] * 3 + i;
        return;
    }
    in_pairs(v, n / 2);
    in_pairs(v + n / 2, n / 2);
    in_pairs(v, n / 4);
    in_pairs(v + n / 4, n / 4);
}

// Some arguments go on the stack, and only the last call meets another.
static void wide(unsigned *v, int n, int a, int b, int c, int d, int e, int f) // observed
{
    if (n < 4) {
        if (n) *v = churn(*v + a + b + c + d + e + f);
        return;
    }
    wide(v, n / 4, b, c, d, e, f, a + 1);
    wide(v + n / 4, n / 4, c, d, e, f, a, b + 1);
    wide(v + n / 2, n / 2, d, e, f, a, b, c + 1);
    wide(v, n / 4, e, f, a, b, c, d + 1);
    for (int i = 0; i < n; i++) v[i] += i;
}

static void one_spare(unsigned *v, unsigned *t, int n) // none
{
    if (n < 2) return;
    one_spare(v, t, n / 2);
    one_spare(v + n / 2, t, n - n / 2);
    for (int i = 0; i < n; i++) t[i] = v[n - 1 - i] + i;
    for (int i = 0; i < n; i++) v[i] ^= t[i] >> 1;
}

// The first call reads an element that the second reads and then writes.
static void overlaps(unsigned *v, int n) // none
{
    if (n < 2) {
        v[0] = churn(v[0] + v[1]);
        return;
    }
    overlaps(v, n / 2);
    overlaps(v + n / 2, n - n / 2);
}

static void counts(int depth) // none
{
    visits = visits * 3 % 1000003 + 1;
    if (depth <= 0) return;
    counts(depth - 1);
    counts(depth - 2);
}

static unsigned threads_through(unsigned state, int depth) // none
{
    if (depth <= 0) return churn(state);
    unsigned first = threads_through(state, depth - 1);
    unsigned second = threads_through(first, depth - 1);
    return first ^ second;
}

static void adds_into(unsigned seed, int depth, unsigned *sum) // none
{
    if (depth <= 0) {
        *sum = *sum * 7 + churn(seed);
        return;
    }
    adds_into(2 * seed, depth - 1, sum);
    adds_into(2 * seed + 1, depth - 1, sum);
}

static int stops_early(unsigned seed, int depth) // none
{
    if (depth <= 0) return churn(seed) == 1;
    return stops_early(2 * seed, depth - 1) || stops_early(2 * seed + 1, depth - 1);
}

// Its second store runs only on a larger input.
static void seldom(unsigned *v, int n) // none
{
    if (n > 20000) grid[0] = grid[0] * 5 + n;
    if (n < 2) {
        if (n) *v = churn(*v);
        return;
    }
    seldom(v, n / 2);
    seldom(v + n / 2, n - n / 2);
}

// The second call's argument is what the first writes.
static void reads_result(unsigned *v, int n, unsigned salt) // none
{
    if (n < 2) {
        if (n) *v = churn(*v + salt);
        return;
    }
    reads_result(v, n / 2, salt);
    reads_result(v + n / 2, n - n / 2, v[0]);
}

static void show(int n)
{
    unsigned digest = 0;
    for (int i = 0; i < n; i++) {
        digest = digest * 31 + keys[i];
        keys[i] = churn(digest + i);
    }
    printf("%u\n", digest);
}

int main(int argc, char **argv)
{
    int depth = argc > 1 ? atoi(argv[1]) : 0, n = depth ? 1 << depth : 0;
    unsigned most, sum = 0;
    show(n);
    bounds(keys, n, &most);
    printf("%ld %ld %a %u %ld\n", fib(depth + 8), paths(depth / 2 + 3, depth / 2 + 2), area(0, 3, depth), most,
           count(1, depth * 2 / 3));
    merge_sort(keys, spare, n), show(n);
    quick_sort(keys, 0, n - 1), show(n);
    static struct node *tree;
    tree = grow(1, depth);
    printf("%ld\n", add_up(tree));
    in_pairs(keys, n), show(n);
    wide(keys, n, 1, 2, 3, 4, 5, depth), show(n);
    one_spare(keys, spare, n), show(n);
    overlaps(keys, n), show(n);
    seldom(keys, n), show(n);
    reads_result(keys, n, 1), show(n);
    counts(depth);
    adds_into(1, depth, &sum);
    printf("%ld %u %u %d %u\n", visits, threads_through(1, depth), sum, stops_early(1, depth), grid[0]);
}
