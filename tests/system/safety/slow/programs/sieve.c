// OpenMP's loops, reductions, critical sections and tasks, with results that do not depend on the schedule.
#include <stdio.h>

enum { LIMIT = 1 << 20, BLOCK = 1 << 14, SMALL = 12 };

static char composite[LIMIT];
static long last_digits[10];

static void sieve_block(int begin)
{
	for (int factor = 2; factor * factor < begin + BLOCK; factor++) {
		int first = (begin + factor - 1) / factor;
		for (int at = factor * (first > factor ? first : factor); at < begin + BLOCK; at += factor)
			composite[at] = 1;
	}
}

static long fibonacci(int number)
{
	long first, second;
	if (number < 2)
		return number;
#pragma omp task shared(first) if (number > SMALL)
	first = fibonacci(number - 1);
	second = fibonacci(number - 2);
#pragma omp taskwait
	return first + second;
}

int main(void)
{
	long sum = 0;
#pragma omp parallel
	{
#pragma omp for schedule(dynamic)
		for (int begin = 0; begin < LIMIT; begin += BLOCK)
			sieve_block(begin);
#pragma omp for reduction(+ : sum)
		for (int at = 2; at < LIMIT; at++) {
			if (composite[at])
				continue;
			sum += at;
#pragma omp critical
			last_digits[at % 10]++;
		}
#pragma omp single
		printf("%ld\n", fibonacci(22));
	}
	for (int digit = 0; digit < 10; digit++)
		printf("%ld ", last_digits[digit]);
	printf("%ld\n", sum);
	return 0;
}
