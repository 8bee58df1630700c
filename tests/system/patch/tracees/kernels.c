// clang-format off
#include <stdio.h>

#define KERNEL __attribute__((noinline))
enum { N = 3000 };
long a[N], b[N], last, scratch;

KERNEL void fill(int n)
{
	if (n < 0) return; else for (int i = 0; i < n; i++) a[i] = i * i % 101; //= pragma
}

KERNEL long clauses(int n)
{
	long t, sum = 0;
	int i, k = 0;
	for (i = 0; i < n; i++) { //= pragma
		t = a[i] * 3;
		b[k++] = t;
		sum += t;
		last = t + i;
	}
	return sum + k + i;
}

KERNEL long peek(void)
{
	return scratch;
}

KERNEL void through_callee(int n)
{
	for (int i = 0; i < n; i++) { // copies.bats has the like
		scratch = a[i];
		b[i] += peek();
	}
}

KERNEL void counted_by_hand(int n)
{
	int i = 0;
	while (i < n) { //= none
		a[i] += b[i] % 7;
		i++;
	}
}

int main(int argc, char **argv)
{
	(void)argv;
	int n = N - 1 + argc;
	fill(n);
	printf("%ld\n", clauses(n));
	through_callee(n);
	counted_by_hand(n);
	unsigned long digest = last;
	for (int i = 0; i < n; i++) //= none
		digest = digest * 31 + a[i] + b[i];
	printf("%lu\n", digest);
}
