// A filter with a costly test.
#include <stdio.h>

enum { N = 1500000 };

int primes[N];

static int is_prime(int number)
{
	for (int divisor = 2; divisor * divisor <= number; divisor++)
		if (number % divisor == 0)
			return 0;
	return 1;
}

int main(void)
{
	int count = 0;
	for (int number = 2; number < N; number++)
		if (is_prime(number))
			primes[count++] = number;
	printf("%d %d\n", count, primes[count / 2]);
	return 0;
}
