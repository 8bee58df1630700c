// Each skeleton in its usual forms, and near misses. `//= NAME` gives a loop's skeleton.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define KERNEL __attribute__((noinline))

enum { N = 500 };

struct bag {
	double items[N];
	int count;
};

struct node {
	struct node *next;
	double value;
};

double a[N], b[N], grid[N][4];
int whole[N];
struct bag bag;

KERNEL double costly(double x)
{
	for (int step = 0; step < 200; step++)
		x = sqrt(x + step);
	return x;
}

KERNEL void maps(int n)
{
	for (int i = 0; i < n; i++) //= map
		a[i] = sin(i) + 2;
	for (int i = 0; i < n; i++) //= map
		if (a[i] > 2)
			b[i] = a[i];
	for (int i = 1; i < n; i++) //= none
		b[i] = b[i - 1] * 0.5 + a[i];
}

KERNEL double folds(int n)
{
	double sum = 0, most = 0, roots = 0, hash = 0, least = 9;
	int large = 0;
	for (int i = 0; i < n; i++) //= fold
		sum += a[i];
	for (int i = 0; i < n; i++) { //= fold
		double x = b[i];
		most = x > most ? x : most;
	}
	for (int i = 0; i < n; i++) //= fold
		least = fmin(least, a[i]);
	for (int i = 0; i < n; i++) //= foldmap
		roots += cbrt(a[i]);
	for (int i = 0; i < n; i++) { //= foldmap
		double square = a[i] * a[i];
		sum = sum + square;
	}
	for (int i = 0; i < n; i++) //= foldmap
		large += a[i] > 2.5;
	for (int i = 0; i < n; i++) //= none
		hash = hash * 0.9 + a[i];
	return sum + most + roots + hash + large + least;
}

static void put(struct bag *into, double item)
{
	into->items[into->count++] = item;
}

KERNEL int filters(int n)
{
	int kept = 0, primes = 0, again = 0;
	double *out = b;
	for (int i = 0; i < n; i++) //= filter
		if (a[i] > 2)
			b[kept++] = a[i];
	for (int i = 0; i < n; i++) { //= filter
		if (cos(a[i]) > 0)
			continue;
		*out++ = a[i];
	}
	for (int i = 0; i < n; i++) //= filter
		if (i % 7 == 3) {
			whole[primes] = i;
			primes++;
		}
	for (int i = 0; i < n; i++) //= filter
		if (a[i] < 1.5)
			put(&bag, a[i]);
	for (int i = 0; i < kept; i++) //= filter
		if (b[i] > 2.5)
			b[again++] = b[i];
	return kept + primes + again + (int)(out - b);
}

KERNEL int filters_with_maps(int n)
{
	int first = 0, second = 0, third = 0;
	for (int i = 0; i < n; i++) //= mapfilter
		if (a[i] > 2)
			b[first++] = exp(a[i]);
	for (int i = 0; i < n; i++) { //= filtermap
		double y = exp(a[i]);
		if (y > 9)
			b[second++] = y;
	}
	for (int i = 0; i < n; i++) { //= filter
		double y = exp(a[i]);
		if (y > 9)
			b[third++] = a[i];
	}
	return first + second + third;
}

KERNEL int no_filters(int n)
{
	int rising = 0, drawn = 0, few = 0, records = 0;
	double best = 0;
	for (int i = 0; i < n; i++) //= none
		if (!rising || a[i] != b[rising - 1])
			b[rising++] = a[i];
	for (int i = 0; i < n; i++) //= none
		if (rand() % 2)
			b[drawn++] = a[i];
	for (int i = 0; i < n; i++) { //= none
		if (a[i] > 2)
			b[few++] = a[i];
		if (few == 20)
			break;
	}
	for (int i = 0; i < n; i++) //= none
		if (a[i] > best) {
			best = a[i];
			b[records++] = a[i];
		}
	return rising + drawn + few + records;
}

KERNEL double stages(int n, unsigned state, struct node *list)
{
	double mix = 0, x = 1;
	for (int i = 0; i < n; i++) { //= pipeline serial map serial
		state = state * 1664525U + 1013904223U;
		double y = costly(state >> 20);
		mix = mix * 0.5 + y;
	}
	for (int i = 0; i < 20; i++) { //= pipeline map serial
		double y = costly(a[i]) + costly(b[i]) + costly(i);
		printf("%d\n", (int)y);
	}
	for (struct node *node = list; node; node = node->next) //= pipeline serial map
		node->value = costly(node->value);
	for (int i = 0; i < n; i++) { //= none
		double y = costly(x);
		x = y + a[i];
	}
	for (int i = 0; i < n; i++) { //= none
		double y = costly(a[i] + i);
		b[i] = y;
		if (y < b[0] + i - 30)
			break;
	}
	return mix + x;
}

int main(int argc, char **argv)
{
	static struct node nodes[50];
	int n = N - 1 + argc;
	(void)argv;
	for (int i = 0; i < 49; i++)
		nodes[i * 3 % 50].next = &nodes[(i + 1) * 3 % 50];
	maps(n);
	printf("%g\n", folds(n));
	printf("%d\n", filters(n));
	printf("%d\n", filters_with_maps(n));
	printf("%d\n", no_filters(n));
	printf("%g\n", stages(n, argc, nodes));
	return 0;
}
