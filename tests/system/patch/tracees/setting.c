// What the program as a whole does decides whether its loops get threads.
#include <fenv.h>
#include <stdio.h>
#include <unistd.h>

enum { N = 1000 };
double values[N];

int main(int argc, char **argv)
{
	(void)argv;
#ifdef FORKS
	if (argc > 1)
		return fork();
#endif
#ifdef ROUNDS
	if (argc > 1)
		fesetround(FE_UPWARD);
#endif
	int n = N - 1 + argc;
	for (int i = 0; i < n; i++)
		values[i * 7 % n] = i / 3.0;
	register double squares = 0, total = 0; // so that no term can be kept with its address
	for (int i = 0; i < n; i++)
		squares += values[i] * values[i];
	for (int row = 0; row < 40000; row++)
		for (int column = 0; column < 100 + argc; column++)
			total += squares / (row + column + 1) / (row + 2) / (column + 3);
	printf("%a\n", total);
	return 0;
}
