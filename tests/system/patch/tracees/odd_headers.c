#include <math.h>
#include <stdio.h>

#define STRIDE 2

double a[4000], b[9000];
int shift = 5;

static void work(size_t n, int from)
{
	double sum = 0, last = -1;
	for (size_t i = n; i-- > 0;) //= a fresh counter
		a[i] = sin(i);
	for (unsigned i = n; i--;) { //= a fresh counter
		last = a[i];
		a[i] = cos(last);
	}
	for (int i = (int)n - 9; i-- > 0;) //= a fresh counter
		b[i + 3] = sin(a[i]);
	for (int k = 64 * from, i = 0; i < (int)n; i++, k += STRIDE) { //= a fresh counter
		if (i % 7 == 3)
			continue;
		b[k] = cos(a[i]);
	}
	for (long i = n, k = from; i > 3; k++, i--) //= a fresh counter
		b[k] += cos(a[i]);
	for (int i = 0, k = i + 1; i < (int)n; i++, k++) //= steps more than the counter
		b[k] += a[i];
	for (int i = 0, k = shift; i < (int)n; i++, k++) { //= steps more than the counter
		shift = i;
		b[k] += shift;
	}
	for (int i = n; --i > 0;) //= no integer, pointer or vector iterator
		a[i] += 1;
	for (int i = 0; i < 9000; i++)
		sum = sum / 2 + b[i] * i + a[i % 4000], last += sum;
	printf("%a %a %a %a %a\n", sum, last, a[7], b[130], b[131]);
}

int main(int argc, char **argv)
{
	(void)argv;
	work(3000 + argc, argc);
	work(argc - 1, argc + 1);
}
