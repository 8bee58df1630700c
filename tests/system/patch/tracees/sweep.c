// A backward sweep, and loops beside it. Each step needs the `other` of the one before.
#include <math.h>
#include <stdio.h>

int n = 90;
double weight[90][90], value[91][91], other[90][90];

int main(void)
{
	double last = 0;
	for (int step = 0; step < 6; step++) {
		for (int j = 1; j < n; j++) // feeds it
			for (int i = 0; i < n; i++)
				weight[j][i] = sin(step + i * j);
		for (int j = 1; j < n; j++) // shares nothing with it
			for (int i = 0; i < n; i++)
				other[j][i] = cos(other[j][i] + i * j);
		for (int j = 1; j < n; j++) { // leaves a last value
			last = j + step;
			for (int i = 0; i < n; i++)
				weight[j][i] += sin(last + i);
		}
		for (int j = n - 1; j > 0; j--)
			for (int i = n - 1; i >= 0; i--)
				value[j][i] = sin(value[j + 1][i] + value[j][i + 1]) + cos(weight[j][i]);
	}
	printf("%a %a %a %a\n", value[1][0], weight[0][1], other[5][7], last);
}
