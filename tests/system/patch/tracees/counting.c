// Headers that OpenMP counts differently from C. Each function runs with many iterations, and with none.
#include <limits.h>
#include <stdio.h>

#define KERNEL __attribute__((noinline))
#define SAME(x) x
#define LENGTH SAME(n)
enum { N = 600 };
unsigned out[N + 1];

static unsigned work(unsigned x)
{
	for (int round = 0; round < 40; round++)
		x = x * 1664525U + (x >> 13) + 1;
	return x;
}

KERNEL long common(int n, size_t size, int from)
{
	long sum = 0;
	for (int i = 0; i < n; i++) //= plain
		sum += work(i);
	for (int i = 0; i < LENGTH; i += 2) //= plain
		sum += work(i);
	for (size_t i = 0; i != size; ++i) //= plain
		sum += work(i);
	for (int i = n - 1; i >= 0; i--) //= plain
		sum += work(i);
	for (unsigned i = n; i > 0; i--) //= plain
		for (unsigned j = 0; j < i; j++)
			sum += work(i + j);
	for (size_t i = from; i < size; i++) //= plain
		sum += work(i);
	return sum;
}

KERNEL long wrapping(size_t size, unsigned char last)
{
	long sum = 0;
	for (size_t i = size - 1; i != (size_t)-1; --i) //= a fresh counter
		sum += work(i);
	for (unsigned char c = 200; c != last; c++) { //= a fresh counter
		unsigned value = work(c);
		sum += value;
	}
	for (short s = -20000; s < 20000; s += 50) //= a fresh counter
		sum += work(s);
	for (int x = -2000000000; x <= 2000000000; x += 10000000) //= a fresh counter
		sum += work(x);
	for (int i = 0; (size_t)i < size; i++) //= a fresh counter
		sum += work(i);
	for (unsigned char c = 0; c < 250; c += 100) //= may wrap around
		sum += work(c);
	return sum;
}

KERNEL long seemingly_entered(long length, int step, int low, int high)
{
	long sum = 0;
	for (unsigned i = 0; i < length - 1; i++) //= no iteration
		sum += work(i);
	if (high != 1)
		for (int i = 0; i < step * 100; i += step) //= no iteration
			sum += work(i);
	else
		sum++;
	for (int i = low; i <= high; i++) //= a fresh counter
		sum += work(i);
	return sum;
}

KERNEL long last_values(int from, int to)
{
	int i, k = 3;
	short s;
	for (i = from; i < to - 1; i += 2) //= no iteration
		out[i] = work(i);
	for (s = (short)to; s > from; s--) //= a fresh counter
		out[s] = work(s);
	for (int j = 0; j < (to - from) / 2; j++) { //= plain
		unsigned sum = 0;
		for (int m = 0; m < j; m++)
			sum += work(m);
		out[k] = sum;
		k++;
	}
	return i * 1000000L + s * 1000L + k;
}

KERNEL void moving_start(int n)
{
	for (int i = (int)(out[0] % 2); i < n; i++) //= starts from
		out[i] = work(i);
}

int main(int argc, char **argv)
{
	(void)argv;
	int n = N - 1 + argc, none = argc - 1;
	printf("%ld %ld\n", common(n, n, argc), common(none, none, argc));
	printf("%ld %ld\n", wrapping(n, 99 + argc), wrapping(none, 199 + argc));
	printf("%ld ", seemingly_entered(n, 2 + argc, -argc, n));
	printf("%ld\n", seemingly_entered(none, none, INT_MAX - none, INT_MIN + none));
	printf("%ld ", last_values(none, n));
	printf("%ld\n", last_values(10, 9 + argc));
	moving_start(n);
	printf("%u %u\n", out[7], out[N - 1]);
	return 0;
}
