// Small loops with one way round, with each way in which their accesses can meet.

#define KERNEL __attribute__((noinline))
enum { N = 45, M = 9 };
double x[N + 8], y[N + 8], grid[M][M];
int order[N], counts[8];
char text[N + 2];
double marks[2 * N], seen[2 * N];
int next[N];

KERNEL void add(double *to, const double *from, long n)
{
	for (long i = 0; i < n; i++) // expect dependent flow=y@3 anti=x@2
		to[i] += from[i];
}

KERNEL void dot(double *sum, const double *a, long n, long stride)
{
	for (long i = 0; i < n; i++) // expect reduction
		*sum += a[i * stride];
}

KERNEL void shapes(long n, long m)
{
	for (long i = 0; i < n; i++) // expect parallel
		x[i] = (double)(i % 7), order[i] = (int)(i * 11 % N), text[i] = (char)i;
	for (long i = n - 1; i >= 0; i--) // expect parallel
		y[i] = x[order[i]] + x[i + 1];
	for (long i = 0; i < n; i++) // expect reduction
		counts[order[i] % 8]++;
	for (long i = 0; i + 1 < n; i += 2) // expect parallel
		y[i] += y[i + 1];
	for (long j = 1; j < m; j++)         // expect dependent flow=grid@1
		for (long i = 0; i < m; i++) // expect parallel
			grid[i][j] = grid[i][j - 1] + y[i];
	for (long round = 0; round < m; round++) // expect dependent
		for (long i = 0; i < n; i++)     // expect parallel
			text[i] = (char)(text[i] * 3 + round);
}

// These leave in mid-iteration. In the last two, only that last part meets an earlier iteration.
KERNEL long copy_while_small(double *to, const double *from, long n)
{
	long i = 0;
	for (; i < n; i++) { // expect dependent
		if (from[i] > 1e9)
			break;
		to[i] = from[i];
	}
	return i;
}

KERNEL long chase(double *to, const double *from, long n)
{
	long i = 0;
	for (; i < n; i++) { // expect dependent flow=seen@26
		if (from[next[i]] > 1e9)
			break;
		to[i] = 2e9;
	}
	return i;
}

KERNEL long overtake(double *to, const double *from, long n)
{
	long i = 0;
	for (; i < n; i++) { // expect dependent flow=marks@20
		if (from[i] > 1e9)
			break;
		to[i] = 2e9;
	}
	return i;
}

int main(int argc, char **argv)
{
	(void)argv;
	long n = N - 1 + argc, m = M - 1 + argc;
	shapes(n, m);
	add(y + 3, y, n);
	add(x, x + 2, n);
	dot(&x[0], &grid[0][1], m, m);
	for (long i = 0; i < n; i++)
		next[i] = i < 30 ? N + (int)i : 4;
	seen[2 * N - 9] = 2e9;
	if (copy_while_small(marks, seen + N, n) != N - 9 || chase(seen, seen, n) != 30 ||
	    overtake(marks + 20, marks, n) != 20)
		return 1;
	return x[0] + y[7] + text[3] + counts[2] == 0;
}
