// Uneven: a triangular nest, which counts close pairs of points.
#include <math.h>
#include <stdio.h>

enum { N = 9000 };

double x[N], y[N];

int main(void)
{
	long close = 0;
	for (int i = 0; i < N; i++) {
		x[i] = sin(i);
		y[i] = cos(3.0 * i);
	}
	for (int i = 0; i < N; i++)
		for (int j = 0; j < i; j++)
			close += sqrt((x[i] - x[j]) * (x[i] - x[j]) + (y[i] - y[j]) * (y[i] - y[j])) < 0.1;
	printf("%ld\n", close);
	return 0;
}
