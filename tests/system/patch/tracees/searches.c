// As pipelines.c, for loops that stop early.
#include <stdio.h>
#include <stdlib.h>

static unsigned table[256];
static int n, tries;

static unsigned work(unsigned x)
{
	for (int r = 0; r < 20; r++)
		x = x * 1664525u + (x >> 13) + 1;
	return x;
}

//= search
static long breaks(void)
{
	int i;
	for (i = 5; i < n; i += 2)
		if (work(i) % 50 == 0)
			break;
	return i;
}

//= search
static long returns(void)
{
	unsigned x;
	for (long i = n; i > 0; i--) {
		x = work(table[i & 255] + i);
		if (x % 150 == 0) {
			printf("at %ld\n", i);
			return x;
		}
		if (x % i == 17)
			return -i;
	}
	return 0;
}

//= search
static long has_no_end(void)
{
	long found = -1;
	for (long i = 0; i < 1L << 60; i++)
		if (work(i + n) % 300 == 0) {
			found = i;
			break;
		}
	return found;
}

static int is_prime(long number)
{
	for (long d = 2; d * d <= number; d++)
		if (number % d == 0)
			return 0;
	return 1;
}

//= search
static long finds_twins(void)
{
	for (long c = 10000 + n; c < 1000000; c++)
		if (is_prime(c) && is_prime(c + 2))
			return c;
	return 0;
}

//= none
static long exit_guards_division(void)
{
	for (int i = 0; i < 1000; i++)
		if (i == n || work(i) / (n + 1 - i) == 1)
			return i;
	return -1;
}

//= none
static long exit_guards_subscript(void)
{
	for (int i = 0; i < 1 << 30; i++)
		if (work(table[i]) == work(255))
			return i;
	return -1;
}

//= none
static long may_not_end(void)
{
	for (int i = 0; i < 1000; i++) {
		unsigned x = n + 1 - i;
		while (x % 2 == 0)
			x /= 2;
		if (i == n || x == 12345)
			return i;
	}
	return -1;
}

//= none
static long counts(void)
{
	for (int i = 0; i < n; i++) {
		tries++;
		if (work(i) % 50 == 0)
			break;
	}
	return tries;
}

int main(int argc, char **argv)
{
	long (*const volatile cases[])(void) = {
		breaks,      returns, has_no_end, finds_twins, exit_guards_division, exit_guards_subscript,
		may_not_end, counts
	};
	n = atoi(argv[argc - 1]);
	for (unsigned i = 0; i < 256; i++)
		table[i] = i;
	for (size_t at = 0; at < sizeof(cases) / sizeof(*cases); at++)
		printf("%ld\n", cases[at]());
	return 0;
}
