// A filtermap with a cheap test, so that joining the packets matters.
#include <math.h>
#include <stdio.h>

enum { N = 3000000 };

float peaks[N];

int main(void)
{
	int count = 0;
	for (int i = 0; i < N; i++) {
		double height = sin(i * 0.01) * cos(i * 0.003);
		if (height > 0.3)
			peaks[count++] = (float)height;
	}
	printf("%d %g\n", count, peaks[count / 2]);
	return 0;
}
