// Fields, flags, scratch arrays, tests on the counter, and branches that end the program.
// clang-format off
// NOLINTBEGIN: the faults are the point
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 100 };
static double a[N], b[N], grid[N][N];
static int v[N];
double out;

void fields(int n)
{
	struct { long sum; int last, bad; struct { int low, high; } range; } t = { 0 }, u;
	for (int i = 0; i < n; i++) //= t.sum*=reduction(+) t.last[]=private,later
		t.last = v[i], t.sum += t.last;
	for (int i = 0; i < n; i++) //= t.bad[]=sometimes
		if (v[i])
			t.bad = i;
	for (int i = 0; i < n; i++) //= t.range.low[]=carried t.range.high[]=private,later
		t.range.high = i, t.range.low = t.range.low * 3 + 1;
	for (int i = 0; i < n; i++) //= t.last[]=private,later u[]=private v[]=disjoint
		t.last = i, u = t, v[i] = u.last;
	out = t.sum + t.bad;
}

int flags(int n, int given)
{
	int changed = 0, sorted = 1, code = 0;
	bool found = false;
	for (int i = 0; i < n; i++) //= changed=reduction(|) sorted=reduction(&) found=reduction(||)
		if (v[i])
			changed = 1, sorted = 0, found = true;
	for (int i = 0; i < n; i++) //= code=sometimes
		if (v[i])
			code = 1;
		else if (a[i])
			code = 2;
	for (int i = 0; i < n; i++) //= given=carried
		if (!given && v[i])
			given = 1;
	return changed + sorted + found + code + given;
}

static void set_all(double *row, int n, double value)
{
	for (int j = 0; j < n; j++)
		row[j] = value;
}

static int twice(const int *x, int *also)
{
	return *x + *also;
}

void scratch(int n, int m)
{
	double row[N], flat[N * N], kept[N];
	int counts[16];
	for (int i = 0; i < n; i++) { //= row[]=private,later a[]=disjoint
		row[0] = i;
		for (int j = 1; j < m; j++)
			row[j] = row[j - 1] * 2;
		a[i] = row[0];
	}
	for (int i = 0; i < n; i++) { //= row[]=reused,later a[]=disjoint
		for (int j = 0; j < m; j++)
			row[j] = i;
		for (int j = 0; j <= m; j++)
			a[i] += row[j] * row[m - 1];
	}
	for (int i = 0; i < n; i++) { //= row[]=reused,later a[]=disjoint
		for (int j = 0; j < m; j++)
			if (v[j] > i)
				row[j] = i;
		for (int j = 0; j < m; j++)
			a[i] += row[j];
	}
	for (int i = 0; i < n; i++) { //= row[]=reused,later a[]=disjoint
		for (int j = 0; j < m; j++) {
			if (v[j] > i)
				break;
			row[j] = i;
		}
		for (int j = 0; j < m; j++)
			a[i] += row[j];
	}
	for (int i = 0; i < n; i++) { //= row[]=private a[]=disjoint
		set_all(row, m, i);
		for (int j = 0; j < m; j += 2)
			a[i] += row[j];
	}
	for (int i = 0; i < n; i++) { //= flat[]=private a[]=disjoint
		for (int j = 0; j < m; j++)
			for (int k = 0; k < m; k++)
				flat[j * m + k] = i;
		for (int j = 0; j < m; j++)
			for (int k = 0; k < m; k++)
				a[i] += flat[k * m + j];
	}
	for (int i = 0; i < n; i++) { //= counts[]=private,later a[]=disjoint
		memset(counts, 0, sizeof(counts));
		for (int j = 0; j < m; j++)
			counts[v[j]]++;
		a[i] = counts[3];
	}
	for (int i = 0; i < n; i++) { //= counts[]=private a[]=disjoint
		for (int j = 0; j < 16; j++)
			counts[j] = 0;
		a[i] = ++counts[v[i]];
	}
	for (int i = 0; i < n; i++) { //= kept[]=private,later a[]=disjoint
		for (int j = 0; j < m; j++)
			kept[j] = i;
		for (int j = 0; j < m; j++)
			a[i] += kept[j];
	}
	out = kept[0];
	for (int i = 0; i < n; i++) { //= kept[]=sometimes a[]=disjoint
		kept[0] = i;
		if (v[i])
			kept[1] = i;
		a[i] = kept[0];
	}
	out = kept[1];
	for (int i = 0; i < n; i++) //= v[]=disjoint
		v[i] = twice(&i, &i);
}

void subscripts(int n, int m, int k, int block, short *restrict to)
{
	for (int i = 1; i < n; i++) //= a[]=shifted(flow,1)
		if (v[i] < 0)
			a[i] = a[i - 1];
	for (int i = 0; i < n; i++) //= a[]=shifted(output,1)
		a[i - i % 2] = i;
	for (int i = 0; i < n; i++) //= a[]=shifted(flow,50)
		a[i + 50] = a[i];
	for (int i = 0; i < 50; i++) //= a[]=disjoint
		a[i + 50] = a[i];
	for (int i = 0; i < n / 2; i++) //= a[]=disjoint
		a[i] = a[n - 1 - i], a[n - 1 - i] = 0;
	for (int i = 0; i < n; i++) { //= grid[]=disjoint
		if (i == k)
			continue;
		for (int j = 0; j < n; j++)
			grid[i][j] -= grid[k][j];
	}
	for (int i = 1; i < n; i++) //= grid[]=disjoint
		for (int j = 1; j < n; j++)
			if ((i + j) % 2 == k)
				grid[i][j] = grid[i - 1][j] + grid[i][j - 1];
	for (int i = 1; i <= n; i++) //= a[]=disjoint
		for (int j = 1; j <= m; j++)
			a[i * (m + 2) + j] += a[i * (m + 2) + j - 1];
	for (int i = 0; i < n; i += block) //= a[]=disjoint
		for (int j = i; j < i + block; j++)
			a[j] = 0;
	for (int i = 0; i < n; i++) //= a[]=obscure,unless(m <= 2)
		for (int j = 0; j < m; j++)
			a[i * 2 + j] = 0;
	for (unsigned i = 0; i < 1000; i++) //= a[]=obscure
		a[i * 2654435761U >> 26] = 0;
	for (int i = 0; i < n; i++) //= a[]=obscure
		if ((unsigned)(i - 5) >= 3)
			a[i] = a[k];
	for (int i = 0; i < n; i++) //= to*=disjoint to=linear(2)
		*to++ = v[i], *to++ = -v[i];
	for (int j = k + 1; j < n; j++) //= grid[]=reduction(+:grid[k][m])
		grid[k][m] += grid[j][m];
}

int row_of(int key);

void half_known(int n, int k, int x, const double *at)
{
	for (int j = 0; j < n; j++) //= grid[]=shifted(flow,1),bypassed hides
		grid[row_of(k)][j + 1] = grid[row_of(k)][j] + 1;
	for (int j = 0; j < n; j++) //= grid[]=disjoint
		grid[at - a][j] = grid[at - a + 1][j + 1];
	for (const double *p = at; p < at + n; p++) //= b[]=disjoint
		b[p - at] = *p;
	for (int i = 0; i < n; i++) //= x=carried v[]=disjoint
		if (i % 3 == 0) {
			for (int j = 0; j < i % 3; j++)
				x = j;
			v[i] = x;
		}
}

static void die(const char *why)
{
	perror(why);
	exit(1);
}

void ends(int n)
{
	for (int i = 0; i < n; i++) { //= a[]=disjoint
		if (v[i] < 0) {
			out = i;
			die("negative");
		}
		a[i] = b[i];
	}
	for (int i = 0; i < n; i++) //= out=sometimes,bypassed hides
		if (v[i] < 0) {
			out = i;
			if (v[i] == -1)
				continue;
			perror("negative"), abort();
		}
}
// NOLINTEND
