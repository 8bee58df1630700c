// About half of the time is in a loop that must stay serial.
#include <math.h>
#include <stdio.h>

enum { N = 20000, STEPS = 150 };

double noise[N], energy[N];

int main(void)
{
	double state = 0.3;
	for (int i = 0; i < N; i++) {
		for (int step = 0; step < STEPS; step++)
			state = cos(state * 3 + step);
		noise[i] = state;
	}
	for (int i = 0; i < N; i++)
		for (int step = 0; step < STEPS; step++)
			energy[i] += cos(noise[i] * step);
	printf("%g %g\n", energy[7], energy[N - 1]);
	return 0;
}
