// Subscripts, pointers and calls.
// clang-format off
#include <stdlib.h>
#include <string.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
enum { N = 100 };
double a[N], b[N], grid[N][N];
int v[N];
struct point {
	double x, y;
} points[N];
struct matrix {
	int rows, columns;
	double *data;
};

void subscripts(int n, int m, int k)
{
	for (int i = 0; i < n; i++) //= a[]=disjoint
		a[2 * i] = a[2 * i + 3];
	for (int i = 0; i < n; i += 2) //= a[]=disjoint
		a[i] = a[i + 1];
	for (int i = n; i > 0; i--) //= a[]=shifted(anti,1)
		a[i] = a[i - 1];
	for (int i = 0; i < n; i++) //= a[]=shifted(output,2)
		a[i] = a[i + 2] = 0;
	for (int i = 0; i < n; i++) //= a[]=disjoint
		if (i % 2)
			a[i] = a[i - 1];
	for (int i = 0; i < n; i++) //= a[]=obscure,unless(k + n <= 0 || k >= n || k == 0)
		a[i] = a[i + k];
	for (int i = 0; i < n; i++) //= a[]=disjoint
		a[i] = a[i + n];
	for (int i = 0; i < n; i++) //= a[]=obscure,unless(k >= 1)
		a[i * k] = 0;
	for (int i = 0; i < n; i++) //= a[]=shifted(output,1)
		a[i / 2] = 0;
	for (int i = 0; i < n; i++) //= a[]=obscure
		a[(unsigned char)i] = 0;
	for (int i = 0; i < n; i++) //= a[]=carried
		a[0] = a[0] / 2 + b[i];
	for (int i = 0; i < n; i++) //= points[]=disjoint
		points[i].x = points[i + 1].y;
	for (int i = 0; i < n; i++)         //= a[]=disjoint
		for (int j = 0; j < m; j++) //= a[]=disjoint
			a[i * m + j] = 0;
	for (int i = 0; i < n; i++)         //= a[]=disjoint
		for (int j = 0; j < m; j++) //= a[]=disjoint
			a[j * n + i] = 0;
	for (int i = 0; i < n; i++) //= a[]=obscure
		for (int j = 0; j <= m; j++)
			a[i * m + j] = 0;
	for (int i = 0; i < n; i++) //= a[]=obscure,unless(m >= k)
		for (int j = 0; j < k; j++)
			a[i * m + j] = 0;
	for (int i = 1; i < n; i++) //= a[]=shifted(flow,1)
		for (int j = 0; j < m; j++)
			a[i * m + j] = a[(i - 1) * m + j];
	for (int i = 0; i < n; i++)                 //= a[]=disjoint
		for (int j = 0; j < m; j++)         //= a[]=disjoint
			for (int l = 0; l < k; l++) //= a[]=disjoint
				a[(i * m + j) * k + l] += 1;
	for (int tile = 0; tile < n; tile += 8) //= a[]=disjoint
		for (int i = tile; i < MIN(tile + 8, n); i++)
			a[i] = 0;
	for (int tile = 0; tile < n; tile += 8) //= a[]=shifted(output,1)
		for (int i = tile; i <= tile + 8; i++)
			a[i] = 0;
	for (int i = 0; i < n; i++) //= grid[]=shifted(flow,1)
		for (int j = 0; j < n; j++)
			grid[i][j] = grid[j][i];
}

void scratch(int n, double *out)
{
	double row[N];
	struct point p;
	for (int i = 0; i < n; i++) { //= row[]=private grid[]=disjoint
		for (int j = 0; j < n; j++)
			row[j] = grid[i][j];
		for (int j = 0; j < n; j++)
			grid[i][j] = row[n - 1 - j];
	}
	for (int i = 0; i < n; i++) { //= p[]=private,later points[]=disjoint
		p = points[i];
		p.x = p.y;
		points[i] = p;
	}
	for (int i = 0; i < n; i++) { //= p.x[]=private a[]=disjoint
		p.x = b[i];
		a[i] = p.x + p.y;
	}
	for (int i = 0; i < n; i++) //= out*=reused
		*out = i;
	for (int i = 0; i < n; i++) //= out*=reduction(+:out[0])
		*out += i;
	for (int i = 0; i < n; i++) { //= v[]=disjoint
		int own[4] = { i }, *block = malloc(sizeof(own));
		memcpy(block, own, sizeof(own));
		v[i] = block[1]++;
		free(block);
	}
}

void pointers(int n, double *restrict to, const double *from, double **rows, double c[N][N], struct matrix *m)
{
	double *row;
	for (int i = 0; i < n; i++) //= to*=disjoint
		to[i] = from[i];
	for (int i = 0; i < n; i++)         //= rows*=obscure
		for (int j = 0; j < n; j++) //= rows*=disjoint
			rows[i][j] = 0;
	for (int i = 0; i < n; i++) { //= row=private c*=disjoint
		row = c[i];
		for (int j = 1; j < n; j++) //= row*=shifted(flow,1)
			row[j] = row[j - 1];
	}
	for (int i = 0; i < n; i++) { //= a[]=shifted(anti,1)
		double *here = a + i;
		*here = here[1];
	}
	for (int i = 0; i < n; i++) { //= either*=obscure
		double *either = v[i] ? a : b;
		either[i] = 0;
	}
	for (int i = 0; i < m->rows; i++) //= m->data*=disjoint
		for (int j = 0; j < m->columns; j++)
			m->data[i * m->columns + j] = 0;
	for (double *p = to; p < to + n; p++) //= p*=disjoint
		*p = 0;
	for (int i = 0; i < n; i++) //= a[]=obscure
		((char *)a)[i] = 0;
}

static unsigned seed;

static unsigned next_random(void)
{
	return seed = seed * 5 + 1;
}

static int fibonacci(int n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static void put(double *array, int at, double value)
{
	array[at] = value;
}

static void fill_down(int at)
{
	a[at] = 0;
	if (at)
		fill_down(at - 1);
}

void calls(int n, const char **words, int (*callback)(int))
{
	for (int i = 0; i < n; i++) //= a[]=disjoint
		a[i] = fibonacci(i) + abs(i);
	for (int i = 0; i < n; i++) //= v[]=disjoint aliases
		v[i] = strlen(words[i]);
	for (int i = 0; i < n; i++) //= a[]=disjoint
		put(a, i, 0);
	for (int i = 0; i < n; i++) //= a[]=shifted(flow,1)
		put(a + 1, i, 0), fibonacci(a[i]);
	for (int i = 0; i < n; i++) //= a[]=obscure,reachable
		fill_down(i);
	for (int i = 0; i < n; i++) //= v[]=disjoint seed=carried,reachable
		v[i] = next_random();
	for (int i = 0; i < n; i++) //= v[]=disjoint hides
		v[i] = callback(i);
}

void quotients(int n, int *restrict halves, int (*restrict pairs)[2])
{
	for (int i = 0; i < n; i++) //= halves*=shifted(output,1)
		halves[64 + i / 2] = 0;
	for (int i = 0; i < n; i++) { //= halves*=shifted(output,1)
		int at = (i + 1) >> 2;
		halves[at] = i;
	}
	for (int i = 0; i < n; i++) //= halves*=reduction(+)
		halves[i / 2] += i;
	for (int i = 0; i < n; i += 2) //= halves*=disjoint
		halves[i / 2] = i;
	for (int i = 0; i < n; i++) //= halves*=disjoint
		if (i % 2)
			halves[i / 2] = i;
	for (int i = 0; i < n; i++) //= pairs*=disjoint
		pairs[i / 2][i % 2] = i;
}
