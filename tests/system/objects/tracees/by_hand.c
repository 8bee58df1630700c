// Operations as people write them by hand, and loops that only look like them.
#include <stdlib.h>
#include <string.h>

#include "work.h"

#ifndef COUNT
#define COUNT 120
#endif

static unsigned seed = 1;

static int random_below(int limit)
{
	seed = seed * 1103515245 + 12345;
	return (int)((seed >> 8) % limit);
}

OPAQUE static void scramble(int *a, int n)
{
	for (int i = 0; i < n; i++)
		a[i] = random_below(100000);
}

static inline void swap(int *a, int *b)
{
	int kept = *a;
	*a = *b;
	*b = kept;
}

OPAQUE static void by_insertion(int *a, int n)
{
	for (int i = 1; i < n; i++) {
		int key = a[i], j = i;
		for (; j > 0 && a[j - 1] > key; j--)
			a[j] = a[j - 1];
		a[j] = key;
	}
}

OPAQUE static void by_sinking(int *a, int n)
{
	for (int i = 1; i < n; i++)
		for (int j = i; j > 0 && a[j - 1] > a[j]; j--)
			swap(&a[j - 1], &a[j]);
}

OPAQUE static void by_bubbling(int *a, int n)
{
	for (int end = n - 1; end > 0; end--)
		for (int j = 0; j < end; j++)
			if (a[j] > a[j + 1])
				swap(&a[j], &a[j + 1]);
}

OPAQUE static void by_odds_and_evens(int *a, int n)
{
	for (int round = 0; round < n; round++)
		for (int i = round % 2; i + 1 < n; i += 2)
			if (a[i] > a[i + 1])
				swap(&a[i], &a[i + 1]);
}

OPAQUE static void by_selection(int *a, int n)
{
	for (int i = 0; i < n - 1; i++) {
		int least = i;
		for (int j = i + 1; j < n; j++)
			if (a[j] < a[least])
				least = j;
		swap(&a[i], &a[least]);
	}
}

OPAQUE static void by_exchange(int *a, int n)
{
	for (int i = 0; i < n; i++)
		for (int j = i + 1; j < n; j++)
			if (a[j] < a[i])
				swap(&a[i], &a[j]);
}

static int partition(int *a, int n)
{
	int pivot = a[n - 1], small = 0;
	for (int j = 0; j < n - 1; j++)
		if (a[j] < pivot)
			swap(&a[small++], &a[j]);
	swap(&a[small], &a[n - 1]);
	return small;
}

// NOLINTBEGIN(misc-no-recursion): as the textbooks have them
OPAQUE static void by_lomuto(int *a, int n)
{
	if (n < 2)
		return;
	int middle = partition(a, n);
	by_lomuto(a, middle);
	by_lomuto(a + middle + 1, n - middle - 1);
}

OPAQUE static void by_hoare(int *a, int n)
{
	if (n < 2)
		return;
	int pivot = a[n / 2], i = 0, j = n - 1;
	while (i <= j) {
		while (a[i] < pivot)
			i++;
		while (a[j] > pivot)
			j--;
		if (i <= j)
			swap(&a[i++], &a[j--]);
	}
	by_hoare(a, j + 1);
	by_hoare(a + i, n - i);
}

static int spare[COUNT]; // expect spare op=sort:0

OPAQUE static void by_merging(int *a, int n)
{
	if (n < 2)
		return;
	int half = n / 2;
	by_merging(a, half);
	by_merging(a + half, n - half);
	for (int k = 0, i = 0, j = half; k < n; k++)
		spare[k] = j == n || (i < half && a[i] <= a[j]) ? a[i++] : a[j++];
	for (int k = 0; k < n; k++)
		a[k] = spare[k];
}

OPAQUE static void by_merging_back(int *a, int n)
{
	if (n < 2)
		return;
	int half = n / 2, i = 0, j = half, k = 0;
	by_merging_back(a, half);
	by_merging_back(a + half, n - half);
	memcpy(spare, a, n * sizeof(*a));
	while (i < half && j < n)
		if (spare[i] <= spare[j])
			a[k++] = spare[i++];
		else
			a[k++] = spare[j++];
	while (i < half)
		a[k++] = spare[i++];
	while (j < n)
		a[k++] = spare[j++];
}
// NOLINTEND(misc-no-recursion)

static void sift_down(int *a, int at, int n)
{
	for (int child; (child = 2 * at + 1) < n; at = child) {
		child += child + 1 < n && a[child + 1] > a[child];
		if (a[at] >= a[child])
			return;
		swap(&a[at], &a[child]);
	}
}

static void make_heap(int *a, int n)
{
	for (int at = n / 2 - 1; at >= 0; at--)
		sift_down(a, at, n);
}

OPAQUE static void by_heap(int *a, int n)
{
	make_heap(a, n);
	while (--n > 0) {
		swap(&a[0], &a[n]);
		sift_down(a, 0, n);
	}
}

OPAQUE static void reverse(int *a, int n)
{
	for (int i = 0, j = n - 1; i < j; i++, j--)
		swap(&a[i], &a[j]);
}

OPAQUE static void shuffle(int *a, int n)
{
	for (int round = 0; round < 3; round++)
		for (int i = 0; i < n; i++)
			swap(&a[i], &a[i + random_below(n - i)]);
}

OPAQUE static void smooth(int *a, int n)
{
	for (int round = 0; round < 8; round++)
		for (int i = 1; i < n - 1; i++)
			a[i] = (a[i - 1] + a[i] + a[i + 1]) / 3;
}

OPAQUE static void transpose(int *a, int n)
{
	int side = 1;
	while ((side + 1) * (side + 1) <= n)
		side++;
	for (int i = 0; i < side; i++)
		for (int j = i + 1; j < side; j++)
			swap(&a[i * side + j], &a[j * side + i]);
}

OPAQUE static void find_median(int *a, int n)
{
	for (int wanted = n / 2, middle; (middle = partition(a, n)) != wanted;) {
		if (middle > wanted) {
			n = middle;
		} else {
			a += middle + 1;
			n -= middle + 1;
			wanted -= middle + 1;
		}
	}
}

OPAQUE static void drain_heap(int *a, int n)
{
	make_heap(a, n);
	while (--n > 0) {
		a[0] = a[n];
		sift_down(a, 0, n);
	}
}

OPAQUE static void add_up_rows(int *a, int n)
{
	for (int row = 1; row < n; row++)
		for (int i = row; i > 0; i--)
			a[i] = (a[i] + a[i - 1]) % 1000;
}

OPAQUE static void pack(int *a, int n)
{
	for (int item = 0; item < 30; item++)
		for (int weight = 1 + random_below(n / 2), room = n - 1; room >= weight; room--)
			if (a[room - weight] + 500 > a[room])
				a[room] = a[room - weight] + 500;
}

OPAQUE static void transform(int *a, int n)
{
	for (int half = 1; 2 * half <= n; half *= 2)
		for (int i = 0; i + half < n; i += 1 + ((i + 1) & half)) {
			int x = a[i], y = a[i + half];
			a[i] = (x + y) / 2;
			a[i + half] = (x - y) / 2;
		}
}

OPAQUE static void mirror(int *a, int n)
{
	for (int i = 0; i < n / 2; i++)
		a[n - 1 - i] = a[i];
}

/** Repeats short pieces of what came before, as a decompressor does. */
OPAQUE static void expand(int *a, int n)
{
	for (int at = 16, length; at + 12 < n; at += length) {
		length = 1 + random_below(10);
		memmove(a + at + 2, a + at - 12, length * sizeof(*a));
		a[at] = a[at - 1];
		a[at + 1] = a[at - 2];
		length += 2;
	}
}

/** The compiler stores two elements at a time, as it does in a swap of neighbours. */
OPAQUE static void decay(double (*matrix)[16], int rounds)
{
	for (int round = 0; round < rounds; round++)
		for (int row = 0; row < 12; row++)
			for (int column = 0; column < 14; column++)
				matrix[row][column] = matrix[row][column] / 2 + round;
}

OPAQUE static void twice(void (*change)(int *, int), int *a)
{
	for (int n = unknown(COUNT); n > COUNT - 2; n--) {
		scramble(a, n);
		change(a, n);
		sum(a, n);
	}
}

int shuffled[COUNT];    // expect shuffled op=sort:0 op=reverse:0
int smoothed[COUNT];    // expect smoothed op=sort:0 op=reverse:0
int transposed[COUNT];  // expect transposed op=sort:0 op=reverse:0
int selected[COUNT];    // expect selected op=sort:0 op=reverse:0
int prioritised[COUNT]; // expect prioritised op=sort:0 op=reverse:0
int triangle[COUNT];    // expect triangle op=sort:0 op=reverse:0
int knapsack[COUNT];    // expect knapsack op=sort:0 op=reverse:0
int butterflies[COUNT]; // expect butterflies op=sort:0 op=reverse:0
int mirrored[COUNT];    // expect mirrored op=sort:0 op=reverse:0
int expanded[COUNT];    // expect expanded op=sort:0 op=reverse:0

double decayed[12][16]; // expect decayed op=sort:0 op=reverse:0

int insertion[COUNT];  // expect insertion op=sort:2 op=reverse:0 op=search:0
int sinking[COUNT];    // expect sinking op=sort:2 op=reverse:0
int bubble[COUNT];     // expect bubble op=sort:2 op=reverse:0 no-hint=frequent-long-read
int alternated[COUNT]; // expect alternated op=sort:2 op=reverse:0
int selection[COUNT];  // expect selection op=sort:2 op=reverse:0 no-hint=frequent-long-read
int exchange[COUNT];   // expect exchange op=sort:2 op=reverse:0
int lomuto[COUNT];     // expect lomuto op=sort:2 op=reverse:0
int hoare[COUNT];      // expect hoare op=sort:2 op=reverse:0
int merge[COUNT];      // expect merge op=sort:2 op=reverse:0
int merged[COUNT];     // expect merged op=sort:2 op=reverse:0
int heap[COUNT];       // expect heap op=sort:2 op=reverse:0
int reversed[COUNT];   // expect reversed op=sort:0 op=reverse:2

struct list {
	int *items;
	int count, capacity;
};

OPAQUE static void grow(struct list *list, int n)
{
	while (list->count < n) {
		if (list->count == list->capacity) {
			list->capacity = list->capacity ? 2 * list->capacity : 1;
			// NOLINTNEXTLINE(bugprone-suspicious-realloc-usage): a test
			list->items = realloc(list->items, list->capacity * sizeof(int));
		}
		list->items[list->count++] = random_below(100000);
	}
}

struct list first;  // expect first hint=sort-after-insert
struct list second; // expect second hint=sort-after-insert
struct list third;  // expect third hint=sort-after-insert
struct list used;   // expect used op=sort:1 no-hint=sort-after-insert
struct list mixed;  // expect mixed op=sort:0 no-hint=sort-after-insert

OPAQUE static void write_text(int n)
{
	char *text = NULL; // expect text kind=growable-array no-hint=long-insert
	for (int at = 0; at < n; at++) {
		text = realloc(text, at + 1); // NOLINT(bugprone-suspicious-realloc-usage): a test
		((volatile char *)text)[at] = (char)at;
	}
	free(text);
}

OPAQUE static void grow_and_sort(int n)
{
	grow(&first, n);
	by_insertion(first.items, n);
	grow(&second, n);
	by_selection(second.items, n);
	grow(&third, n);
	by_hoare(third.items, n);
	grow(&used, n);
	sum(used.items, n);
	sum(used.items, n);
	by_heap(used.items, n);
	grow(&mixed, n);
	shuffle(mixed.items, n);
}

struct list waiting; // expect waiting op=read:0 op=delete:300 hint=queue hint=use-deque
struct list ranked;  // expect ranked op=delete:0 no-hint=queue

OPAQUE static int take_first(struct list *list)
{
	int taken = list->items[0];
	for (int i = 1; i < list->count; i++)
		list->items[i - 1] = list->items[i];
	list->count--;
	return taken;
}

struct list newest; // expect newest op=read:0 phase=insert-front

OPAQUE static void put_first(struct list *list, int value)
{
	for (int i = list->count++; i > 0; i--)
		((volatile int *)list->items)[i] = list->items[i - 1];
	list->items[0] = value;
}

OPAQUE static void rotate(struct list *list)
{
	int taken = list->items[0];
	for (int i = 1; i < list->count; i++)
		list->items[i - 1] = list->items[i];
	list->items[list->count - 1] = taken;
}

OPAQUE static void shift(int n)
{
	grow(&ranked, n);
	grow(&newest, n);
	while (newest.count < newest.capacity)
		put_first(&newest, 1);
	for (int round = 0; round < 300; round++) {
		grow(&waiting, n);
		sink = take_first(&waiting);
		rotate(&ranked);
	}
}

int bounds[60];  // expect bounds hint=frequent-search no-hint=frequent-long-read
int pairs[60];   // expect pairs hint=frequent-search op=for-each:0
int weights[60]; // expect weights op=search:0 op=for-each:40 hint=frequent-long-read
int wiped[60];   // expect wiped op=clear:3 op=for-each:0
int trimmed[60]; // expect trimmed op=clear:0 op=copy:0
int saved[60];   // expect saved op=copy:1

OPAQUE static int is_within(const int *ranges, int value)
{
	for (int i = 0; ranges[i] != -1; i += 2)
		if (ranges[i] <= value && value <= ranges[i + 1])
			return 1;
	return 0;
}

OPAQUE static int value_of(const int *table, int key)
{
	int i = 0;
	while (table[i] != key)
		i += 2;
	return i;
}

OPAQUE static void scan_and_wipe(int n)
{
	fill(bounds, n);
	fill(pairs, n);
	bounds[n - 2] = -1;
	for (int round = 0; round < 1200; round++) {
		sink = is_within(bounds, random_below(2) ? 5 : -5);
		sink = value_of(pairs, 2 * (15 + random_below(15)));
	}
	for (int round = 0; round < 40; round++)
		sum(weights, n);
	for (int round = 0; round < unknown(3); round++) {
		memset(wiped, 0, n * sizeof(int));
		memset(trimmed, 0, n / 2 * sizeof(int));
	}
	memcpy(saved, weights, n * sizeof(int));
}

int main(void)
{
	shift(unknown(40));
	write_text(unknown(200));
	scan_and_wipe(unknown(60));
	twice(shuffle, shuffled);
	twice(by_insertion, insertion);
	twice(by_sinking, sinking);
	twice(by_bubbling, bubble);
	twice(by_odds_and_evens, alternated);
	twice(by_selection, selection);
	twice(by_exchange, exchange);
	twice(by_lomuto, lomuto);
	twice(by_hoare, hoare);
	twice(by_merging, merge);
	twice(by_merging_back, merged);
	twice(by_heap, heap);
	twice(reverse, reversed);
	grow_and_sort(unknown(COUNT));
	twice(smooth, smoothed);
	twice(transpose, transposed);
	twice(find_median, selected);
	twice(drain_heap, prioritised);
	twice(add_up_rows, triangle);
	twice(pack, knapsack);
	twice(transform, butterflies);
	twice(mirror, mirrored);
	twice(expand, expanded);
	decay(decayed, unknown(20));
	return 0;
}
