// The same few instructions run over and over, while what lies at their addresses changes under them.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define KERNEL __attribute__((noinline))
struct Point {
	int x, y, z;
};

enum { N = 600 };
static int numbers[N], others[N];
static Point points[N], lone;
static unsigned long state;

static int pick(int count)
{
	state = state * 6364136223846793005U + 1442695040888963407U;
	return (int)((state >> 33) % count);
}

KERNEL static int by_value(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

KERNEL static void turn(Point *point)
{
	point->x += point->y;
	point->z = point->x % 7;
}

KERNEL static long fold(const int *items, int count)
{
	return count == 1 ? *items
	                  : fold(items, count / 2) * 3 % 1009 + fold(items + count / 2, count - count / 2);
}

KERNEL static void insertion_sort(int *items, int count)
{
	for (int i = 1; i < count; i++) { // expect dependent
		int item = items[i], at = i;
		for (; at && items[at - 1] > item; at--)
			items[at] = items[at - 1];
		items[at] = item;
	}
}

static void fill(int *items, int count)
{
	for (int i = 0; i < count; i++)
		items[i] = i + pick(9);
}

static long work_on(int *items, int count)
{
	fill(items, count);
	insertion_sort(items, count);
	fill(items, count);
	qsort(items, count, sizeof(*items), by_value);
	return fold(items, count);
}

KERNEL static long on_the_stack()
{
	int first[N / 4];
	return work_on(first, N / 4);
}

KERNEL static long in_the_same_place()
{
	int second[N / 4];
	return work_on(second, N / 4) + 1;
}

KERNEL static long on_the_heap()
{
	int *before = (int *)malloc(N);
	long sum = work_on(before, N / sizeof(int));
	free(before);
	int *after = (int *)malloc(N);
	sum += work_on(after, N / sizeof(int));
	after = (int *)realloc(after, N * sizeof(int));
	sum += work_on(after, N);
	free(after);
	return sum;
}

KERNEL static long in_a_vector()
{
	std::vector<int> keys;
	long sum = 0;
	for (int i = 0; i < N; i++) { // expect dependent
		keys.push_back(pick(1000));
		if (i % 50 == 49)
			sum += fold(keys.data(), (int)keys.size());
		if (i % 70 == 69)
			keys.resize(keys.size() / 2);
	}
	std::sort(keys.begin(), keys.end());
	std::reverse(keys.begin(), keys.end());
	return sum + (std::find(keys.begin(), keys.end(), keys[40]) - keys.begin());
}

int main(int argc, char **argv)
{
	state = argc > 1 ? strtoul(argv[1], nullptr, 10) : 1;
	long sum = work_on(numbers, N) + work_on(others + 7, N / 2);
	sum += on_the_stack() + in_the_same_place() + on_the_heap() + in_a_vector();
	for (int i = 0; i < 3 * N; i++) // expect dependent
		turn(pick(100) ? &points[i % N] : &lone);
	sum += work_on(numbers + pick(9), N / 3) + on_the_heap();
	printf("%ld %d\n", sum, points[9].z + lone.z);
}
