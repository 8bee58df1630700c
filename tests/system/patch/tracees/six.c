// Six loops, each with a result of its own.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

double a[100000], b[100000], c[100000], d[100000], e[100000], f[100000];

int main(int argc, char **argv)
{
	int n = argc > 1 ? atoi(argv[1]) : 1;
	for (int i = 0; i < n; i++)
		a[i] = sin(i);
	for (int i = 0; i < n; i++)
		b[i] = cos(i);
	for (int i = 0; i < n; i++)
		c[i] = cbrt(i);
	for (int i = 0; i < n; i++)
		d[i] = atan(i);
	for (int i = 0; i < n; i++)
		e[i] = log1p(i);
	for (int i = 0; i < n; i++)
		f[i] = tanh(i);
	n /= 2;
	printf("%f %f %f %f %f %f\n", a[n], b[n], c[n], d[n], e[n], f[n]);
}
