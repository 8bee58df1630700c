// Bound by memory and by page faults: three large arrays, of which one is read before it is written.
#include <stdio.h>

enum { N = 8000000, ROUNDS = 12 };

double a[N], b[N], c[N];

int main(void)
{
	for (int i = 0; i < N; i++) {
		b[i] = i % 9;
		c[i] = i % 4;
	}
	for (int round = 0; round < ROUNDS; round++)
		for (int i = 0; i < N; i++)
			a[i] = a[i] / 2 + b[i] + round * c[i];
	printf("%g %g\n", a[5], a[N - 1]);
	return 0;
}
