// The optimiser makes one store of several statements, under the line of any or of none.
#include <stdio.h>

enum { N = 2000 };
int order[N], values[N], out[N];
double sums[N], pairs[2 * N];

int main(int argc, char **argv)
{
	(void)argv;
	int n = N - argc;
	for (int i = 0; i < N; i++) {
		order[i] = i * 7919 % N;
		values[i] = i * i % 9;
	}
	for (int i = 0; i < n; i++) { // expect parallel
		if (values[i] > 4)
			out[order[i]] = values[i] * 3;
		else
			out[order[i]] = values[i] + 11;
	}
	printf("%d\n", out[argc]);
	for (int i = 0; i < n; i++) { // expect parallel
		int j = order[i];
		out[j] = 1;
		if (values[i] & 1)
			out[j] = 2;
	}
	printf("%d\n", out[argc]);
	for (int i = 0; i < n; i++) { // expect parallel
		int j = order[i];
		sums[j] = 0;
		for (int k = 0; k < values[i]; k++)
			sums[j] += k * 0.5;
	}
	for (int i = 0; i < n; i++) { // expect parallel|unknown
		double *pair = pairs + 2 * order[i], x = pair[0], y = pair[1];
		pair[0] = x * 0.5 + sums[i];
		pair[1] = y * 0.5 + sums[i];
	}
	printf("%g\n", pairs[argc]);
	// In these, a statement that never ran sets another element.
	for (int i = 0; i < n; i++) { // expect unknown
		int j = order[i];
		out[j] = values[i];
		if (values[i] > 100) {
			j = values[i] / 100;
			out[j] = 2;
		}
	}
	printf("%d\n", out[argc]);
	for (int i = 0; i < n; i++) { // expect unknown
		int j = order[i / 2];
		if (i & 1)
			out[j] = values[i];
		if (values[i] > 100)
			out[j] = 2;
	}
	printf("%d %g\n", out[argc], sums[argc]);
}
