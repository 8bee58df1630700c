// A loop that has its pragma.
#include <math.h>
#include <stdio.h>

enum { N = 8000 };

double roots[N];

int main(void)
{
#pragma omp parallel for
	for (int i = 0; i < N; i++) {
		double x = i;
		for (int step = 0; step < 200; step++)
			x = sqrt(x + step);
		roots[i] = x;
	}
	printf("%g\n", roots[N / 2]);
	return 0;
}
