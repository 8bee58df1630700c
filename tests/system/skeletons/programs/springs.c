// Near the limit: a few microseconds of work in each of many time steps.
#include <math.h>
#include <stdio.h>

enum { N = 800, STEPS = 10000 };

double angle[N], speed[N];

int main(void)
{
	for (int step = 0; step < STEPS; step++) {
		double drive = 0.3 + angle[step % N] / 100;
		for (int i = 0; i < N; i++) {
			speed[i] += 0.01 * (drive * i / N - sin(angle[i]));
			angle[i] += 0.01 * speed[i];
		}
	}
	printf("%g\n", angle[N / 2]);
	return 0;
}
