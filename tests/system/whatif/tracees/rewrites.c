// A nest that is marked "= STEPS" takes them. After "= STEPS: WORDS" those are why it does not.
// Some loops are laid out oddly on purpose.
// clang-format off
#include <stdio.h>
#include <stdlib.h>

#define AT(array) array[i][j]
#define KERNEL __attribute__((noinline)) void

enum { N = 24 };
double a[N][N], b[N][N], c[N][N], x[N], y[N], total;

KERNEL product(int n, double (*into)[N], double (*left)[N], double (*right)[N])
{
	for (int i = 0; i < n; i++) //= order i k j
		for (int j = 0; j < n; j++) {
			double sum = 0; /* it moves into the element */
			for (int k = 0; k < n; k++)
				sum += left[i][k] * right[k][j];
			into[i][j] = sum;
		}
}

KERNEL transposed(int n, double *into, const double *matrix, const double *vector)
{
	for (int i = 0; i < n; i++) { //= interchange
		double sum = 0;
		for (int j = 0; j < n; j++)
			sum += matrix[j * n + i] * vector[j];
		into[i] = sum / 3;
	}
}

KERNEL triangle(int n)
{
	int i, j;
	for (i = 1; i < n; i++) { //= interchange
		// A remark stays with its statement.
		const double scale = x[i] / 2;
		for (j = i; j <= n - 1; j += 1)
			AT(a) = a[i - 1][j] * scale + AT(b);
	}
}

KERNEL tiles(size_t n)
{
	for (size_t i = 0; i < n; ++i) //= tile 4x3
		for (size_t j = 0; j <= i; ++j) {
			if (j == 2)
				continue;
			b[i][j] += a[j][i];
		}
}

KERNEL backwards(unsigned n)
{
	for (unsigned i = 0; i < n; i++) x[i] = x[i] / 3 + i; //= reverse
}

KERNEL waves(int n)
{
	for (int i = 1; i < n; i++) //= skew, interchange
		for (int j = 1; j < n - 1; j++)
			a[i][j] = (a[i - 1][j + 1] + a[i][j - 1]) / 3;
}

KERNEL stages(int n, int m)
{
	for (int i = 0; i < n; i++) { //= fuse, unroll 3
		double value = x[i] * 2;
		y[i] += value;
	}
	for (int k = 1; k < m; k++) {
		double value = y[k - 1];
		c[0][k] += value;
	}
}

KERNEL parts(int n)
{
	if (n > 1) for (int i = 1; i < n; i++) { x[i] += 1; //= distribute
		y[i] = y[i - 1] / 2 + x[i];
	} else
		x[0] = 5;
}

KERNEL counted(int n, const int *columns)
{
	for (int i = 0; i < n; i++) //= interchange
		for (int j = 0; j < *columns; j++)
			c[j][i] = c[j][i] / 2 + i;
}

KERNEL diagonal(int n)
{
	for (int i = 1; i < n; i++) //= interchange: the flow dependence on a
		for (int j = 0; j < n - 1; j++)
			a[i][j] = a[i - 1][j + 1] + 1;
}

KERNEL far(int n)
{
	for (int i = 0; i < n; i++) //= reverse: the flow dependence on x
		if (i >= 20)
			x[i] = x[i - 20] + 1;
		else
			x[i] = 2;
}

KERNEL sum_all(int n)
{
	for (int i = 0; i < n; i++) //= interchange: -reassociate allows
		for (int j = 0; j < n; j++)
			total += b[j][i];
}

KERNEL shift(int n, double (*into)[N], double (*from)[N])
{
	for (int i = 1; i < n; i++) //= interchange: dependence on a
		for (int j = 0; j < n - 1; j++)
			into[i][j] = from[i - 1][j + 1] + 1;
}

KERNEL in_place(int n, double *into, const double *from)
{
	for (int i = 0; i < n; i++) { //= interchange: into overlaps nothing
		double sum = 0;
		for (int j = 0; j < n; j++)
			sum += from[i] * j;
		into[i] = sum;
	}
}

KERNEL leftover(int n)
{
	int i, j = 0;
	for (i = 0; i < n; i++) //= interchange: the counter j may be read after
		for (j = 0; j < 3; j++)
			c[i][j] += 1;
	x[0] += j;
}

KERNEL old_style(int n)
{
	int i;
	for (i = 0; i < n; i++) { //= order k i j
		double *row = c[i];
		int j; /* its loop leaves it behind */
		for (j = 0; j < n; j++) {
			long k;
			for (k = 0; k < n; k++)
				row[j] += a[k][j];
		}
	}
}

KERNEL unused_counter(int n)
{
	int i;
	for (i = 0; i < n; i++) { //= tile 2
		int j;
		for (j = 0; j < n; j++)
			y[i] = y[i] / 2 + x[i];
	}
	for (i = 0; i < n; i++) { //= interchange: would have to become an array
		int j, unused;
		for (j = 0; j < n; j++)
			y[i] = y[i] / 3 + x[i];
	}
}

KERNEL stepped(int n)
{
	for (int i = 0; i < n; i++) //= interchange
		for (int j = i + 1; j < n; j += 3)
			a[j][i] = a[j][i] / 3 + i;
}

KERNEL both_stepped(int n)
{
	for (int i = 1; i < n; i += 4) //= interchange
		for (int j = i; j < n; j += 2)
			b[j][i] = b[j][i] / 3 + j;
}

KERNEL stepped_down(int n)
{
	for (int i = 0; i < n; i++) //= tile 3x2
		for (int j = n - 1 - i; j >= 0; j -= 2)
			c[j][i] = c[j][i] / 3 + j;
	for (int i = 0; i < n; i += 3) //= interchange: their steps do not fit together
		for (int j = i; j < n; j += 2)
			c[j][i] = c[j][i] / 5 + j;
}

KERNEL eliminate(int n, double **rows, double **twins)
{
	for (int i = 1; i < n; i++) { //= tile 4
		double *row = rows[i];
		double factor = row[0];
		for (int j = 1; j < n; j++)
			row[j] -= factor * rows[0][j];
	}
	for (int i = 1; i < n; i++) { //= interchange: rows of twins do not overlap
		double *row = twins[i];
		double factor = row[0];
		for (int j = 1; j < n; j++)
			row[j] -= factor;
	}
}

int main(int argc, char **argv)
{
	int n = argc > 1 ? atoi(argv[1]) : 7;
	for (int i = 0; i < N * N; i++)
		a[i / N][i % N] = i % 7 / 3., b[i / N][i % N] = i % 11 / 7., x[i % N] = i / 9.;
	product(n, c, a, b);
	transposed(n, y, b[0], x);
	triangle(n);
	tiles(n);
	backwards(n);
	waves(n);
	stages(n, 9);
	parts(n);
	counted(n, n ? &n : NULL);
	diagonal(n);
	far(n);
	sum_all(n);
	shift(n, c, b);
	shift(n, a, a);
	in_place(n, y, x);
	in_place(n, y, y);
	leftover(n);
	old_style(n);
	unused_counter(n);
	stepped(n);
	both_stepped(n);
	stepped_down(n);
	double *rows[N], *twins[N];
	for (int i = 0; i < N; i++)
		rows[i] = b[N - 1 - i], twins[i] = &c[0][N - i];
	eliminate(n, rows, twins);
	for (int i = 0; i < N * N; i++)
		printf("%a %a %a %a %a %a\n", a[i / N][i % N], b[i / N][i % N], c[i / N][i % N], x[i % N], y[i % N], total);
}
