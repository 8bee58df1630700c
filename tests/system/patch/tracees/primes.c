// One filter that pays, and one loop that does not. It prints its id, and leaves a file.
#include <stdio.h>
#include <unistd.h>

int primes[20000], squares[100];

static int is_prime(int number)
{
	for (int divisor = 2; divisor < number; divisor++)
		if (number % divisor == 0)
			return 0;
	return 1;
}

int main(void)
{
	int limit = 0, count = 0;
	if (scanf("%d", &limit) != 1 || limit > 20000)
		return 3;
	for (int at = 0; at < limit / 200; at++)
		squares[at] = at * at;
	for (int number = 2; number < limit; number++)
		if (is_prime(number))
			primes[count++] = number;
	printf("process %d\n%d %d %d\n", getpid(), count, primes[count / 2], squares[count % 20]);
	FILE *log = fopen("log", "w");
	return !log || fclose(log) != 0;
}
