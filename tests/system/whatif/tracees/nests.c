// Loop nests, each beside the same nest really rewritten. The program prints a digest of the results of each.
// The tests find the loops by the labels in the comments.
#include <stdio.h>

enum { N = 24, TILE = 8 };

#define CASE __attribute__((noinline)) static void

unsigned a[N][N], b[N][N], c[N][N], x[N * N], y[N * N], z[N * N], total;
int n = N;

CASE columns(void)
{
	for (int i = 1; i < N; i++) // columns
		for (int j = 0; j < N; j++)
			a[i][j] = a[i - 1][j] * 3 + b[i][j];
}

CASE columns_rewritten(void)
{
	for (int j = 0; j < N; j++) // columns_rewritten
		for (int i = 1; i < N; i++)
			a[i][j] = a[i - 1][j] * 3 + b[i][j];
}

CASE diagonal(void)
{
	for (int i = 1; i < N; i++) // diagonal
		for (int j = 0; j < N - 1; j++)
			a[i][j] = a[i - 1][j + 1] * 3 + 1;
}

CASE diagonal_rewritten(void)
{
	for (int j = 0; j < N - 1; j++) // diagonal_rewritten
		for (int i = 1; i < N; i++)
			a[i][j] = a[i - 1][j + 1] * 3 + 1;
}

CASE diagonal_reversed(void)
{
	for (int j = N - 2; j >= 0; j--) // diagonal_reversed
		for (int i = 1; i < N; i++)
			a[i][j] = a[i - 1][j + 1] * 3 + 1;
}

// By their numbers these iterations would have a dependence of (1, -1); by their counters it is (1, 0).
CASE triangle(void)
{
	for (int i = 1; i < N; i++) // triangle
		for (int j = i; j < N; j++)
			a[i][j] = a[i - 1][j] * 3 + 1;
}

CASE triangle_rewritten(void)
{
	for (int j = 1; j < N; j++) // triangle_rewritten
		for (int i = 1; i <= j; i++)
			a[i][j] = a[i - 1][j] * 3 + 1;
}

CASE imperfect(void)
{
	for (int i = 0; i < N; i++) { // imperfect
		x[i] = y[i] + 1;
		for (int j = 0; j < N; j++)
			a[j][i] += b[j][i] * 5;
	}
}

CASE imperfect_rewritten(void)
{
	for (int i = 0; i < N; i++) // imperfect_rewritten
		x[i] = y[i] + 1;
	for (int j = 0; j < N; j++)
		for (int i = 0; i < N; i++)
			a[j][i] += b[j][i] * 5;
}

CASE copy(void)
{
	for (int i = 0; i < N * N; i++) // copy
		x[i] = y[i] * 3 + y[i / 2];
}

CASE copy_rewritten(void)
{
	for (int i = N * N - 1; i >= 0; i--) // copy_rewritten
		x[i] = y[i] * 3 + y[i / 2];
}

CASE shift(void)
{
	for (int i = 0; i < N * N - 1; i++) // shift
		x[i] = x[i + 1] * 3;
}

CASE shift_rewritten(void)
{
	for (int i = N * N - 2; i >= 0; i--) // shift_rewritten
		x[i] = x[i + 1] * 3;
}

CASE transpose(void)
{
	for (int i = 0; i < N; i++) // transpose
		for (int j = 0; j < N; j++)
			a[i][j] = b[j][i] * 3 + x[j];
}

CASE transpose_rewritten(void)
{
	for (int ii = 0; ii < N; ii += TILE) // transpose_rewritten
		for (int jj = 0; jj < N; jj += TILE)
			for (int i = ii; i < ii + TILE; i++)
				for (int j = jj; j < jj + TILE; j++)
					a[i][j] = b[j][i] * 3 + x[j];
}

CASE diagonal_tiled(void)
{
	for (int ii = 1; ii < N; ii += TILE) // diagonal_tiled
		for (int jj = 0; jj < N - 1; jj += TILE)
			for (int i = ii; i < ii + TILE && i < N; i++)
				for (int j = jj; j < jj + TILE && j < N - 1; j++)
					a[i][j] = a[i - 1][j + 1] * 3 + 1;
}

CASE pairs(void)
{
	for (int i = 0; i < N * N; i++) // pairs
		x[i] = x[i ^ 1] * 3 + y[i];
}

CASE pairs_rewritten(void)
{
	for (int i = 0; i < N * N; i += 2) { // pairs_rewritten
		x[i] = x[i ^ 1] * 3 + y[i];
		x[i + 1] = x[(i + 1) ^ 1] * 3 + y[i + 1];
	}
}

CASE stages(void)
{
	for (int i = 0; i < N * N; i++) // stages
		x[i] = y[i] * 3 + 1;
	for (int i = 0; i < N * N; i++)
		z[i] = x[i] * 5 + z[i];
}

CASE stages_rewritten(void)
{
	for (int i = 0; i < N * N; i++) { // stages_rewritten
		x[i] = y[i] * 3 + 1;
		z[i] = x[i] * 5 + z[i];
	}
}

CASE ahead(void)
{
	for (int i = 0; i < N * N - 1; i++) // ahead
		x[i] = y[i] * 3 + 1;
	for (int i = 0; i < N * N - 1; i++)
		z[i] = x[i + 1] * 5;
}

CASE ahead_rewritten(void)
{
	for (int i = 0; i < N * N - 1; i++) { // ahead_rewritten
		x[i] = y[i] * 3 + 1;
		z[i] = x[i + 1] * 5;
	}
}

CASE offset(void)
{
	for (int i = 1; i < N * N; i++) // offset
		x[i] = y[i] * 3 + 1;
	for (int i = 0; i < N * N - 1; i++)
		z[i] = x[i + 1] * 5;
}

CASE normalise(void)
{
	unsigned sum = 0;
	for (int i = 0; i < N * N; i++) // normalise
		sum += y[i];
	for (int i = 0; i < N * N; i++)
		x[i] = y[i] * sum;
}

CASE normalise_rewritten(void)
{
	unsigned sum = 0;
	for (int i = 0; i < N * N; i++) { // normalise_rewritten
		sum += y[i];
		x[i] = y[i] * sum;
	}
}

CASE mixed(void)
{
	for (int i = 3; i < N * N; i++) { // mixed
		x[i] = y[i] * 3 + 1;
		z[i] = z[i / 2] * 5 + x[i - 3];
	}
}

CASE mixed_rewritten(void)
{
	for (int i = 3; i < N * N; i++) // mixed_rewritten
		x[i] = y[i] * 3 + 1;
	for (int i = 3; i < N * N; i++)
		z[i] = z[i / 2] * 5 + x[i - 3];
}

CASE cycle(void)
{
	for (int i = 1; i < N * N; i++) { // cycle
		x[i] = z[i - 1] * 3 + 1;
		z[i] = x[i] * 5 + y[i];
	}
}

CASE cycle_rewritten(void)
{
	for (int i = 1; i < N * N; i++) // cycle_rewritten
		x[i] = z[i - 1] * 3 + 1;
	for (int i = 1; i < N * N; i++)
		z[i] = x[i] * 5 + y[i];
}

CASE product(void)
{
	for (int i = 0; i < n; i++) // product
		for (int j = 0; j < n; j++)
			for (int k = 0; k < n; k++)
				c[i][j] += a[i][k] * b[k][j];
}

CASE product_rewritten(void)
{
	for (int i = 0; i < n; i++) // product_rewritten
		for (int k = 0; k < n; k++)
			for (int j = 0; j < n; j++)
				c[i][j] += a[i][k] * b[k][j];
}

CASE hash(void)
{
	unsigned state = 1;
	for (int i = 0; i < N; i++) // hash
		for (int j = 0; j < N; j++)
			state = state * 31 + a[i][j];
	total = state;
}

CASE hash_rewritten(void)
{
	unsigned state = 1;
	for (int j = 0; j < N; j++) // hash_rewritten
		for (int i = 0; i < N; i++)
			state = state * 31 + a[i][j];
	total = state;
}

CASE print(void)
{
	for (int i = 0; i < N; i++) // print
		printf("%u\n", x[i]);
}

CASE find(void)
{
	for (int i = 0; i < N * N; i++) { // find
		if (y[i] == y[N])
			break;
		x[i] = y[i] * 3;
	}
}

CASE local(void)
{
	for (int i = 0; i < N; i++) { // local
		unsigned row[N];
		for (int j = 0; j < n; j++)
			row[j] = a[i][j] * 3;
		for (int j = 0; j < n; j++)
			b[i][j] = row[n - 1 - j] + 1;
	}
}

// Only its last iterations have the dependence that forbids an interchange.
CASE late(void)
{
	for (int i = 1; i < N; i++) // late
		for (int j = 0; j < N - 1; j++)
			a[i][j] = a[i - 1][j + (i == N - 1)] * 3 + 1;
}

// gcc -O2 keeps a[i + 1][j - 1] in a register, so the read that forbids an interchange is never made.
CASE window(void)
{
	int size = n;
	for (int i = 0; i < size - 1; i++) // window
		for (int j = 1; j < size; j++)
			a[i][j] = a[i + 1][j - 1] / 3 + a[i + 1][j] * 3;
}

CASE window_rewritten(void)
{
	for (int j = 1; j < n; j++) // window_rewritten
		for (int i = 0; i < n - 1; i++)
			a[i][j] = a[i + 1][j - 1] / 3 + a[i + 1][j] * 3;
}

CASE last(void)
{
	unsigned value = 0;
	for (int i = 0; i < n; i++) { // last
		value = y[i] * 3;
		x[i] = value;
	}
	total = value;
}

CASE last_rewritten(void)
{
	unsigned value = 0;
	for (int i = n - 1; i >= 0; i--) { // last_rewritten
		value = y[i] * 3;
		x[i] = value;
	}
	total = value;
}

#define ROW(name) #name, name
static const struct {
	const char *name;
	void (*run)(void);
} cases[] = { { ROW(columns) },
	      { ROW(columns_rewritten) },
	      { ROW(diagonal) },
	      { ROW(diagonal_rewritten) },
	      { ROW(diagonal_reversed) },
	      { ROW(diagonal_tiled) },
	      { ROW(triangle) },
	      { ROW(triangle_rewritten) },
	      { ROW(imperfect) },
	      { ROW(imperfect_rewritten) },
	      { ROW(copy) },
	      { ROW(copy_rewritten) },
	      { ROW(shift) },
	      { ROW(shift_rewritten) },
	      { ROW(transpose) },
	      { ROW(transpose_rewritten) },
	      { ROW(pairs) },
	      { ROW(pairs_rewritten) },
	      { ROW(stages) },
	      { ROW(stages_rewritten) },
	      { ROW(ahead) },
	      { ROW(ahead_rewritten) },
	      { ROW(offset) },
	      { ROW(normalise) },
	      { ROW(normalise_rewritten) },
	      { ROW(mixed) },
	      { ROW(mixed_rewritten) },
	      { ROW(cycle) },
	      { ROW(cycle_rewritten) },
	      { ROW(product) },
	      { ROW(product_rewritten) },
	      { ROW(hash) },
	      { ROW(hash_rewritten) },
	      { ROW(print) },
	      { ROW(find) },
	      { ROW(local) },
	      { ROW(late) },
	      { ROW(window) },
	      { ROW(window_rewritten) },
	      { ROW(last) },
	      { ROW(last_rewritten) } };

static unsigned *const arrays[] = { a[0], b[0], c[0], x, y, z };

__attribute__((noinline)) static void fill(void)
{
	for (unsigned at = 0; at < 6 * N * N; at++)
		arrays[at % 6][at / 6] = at * 2654435761U >> 7;
}

__attribute__((noinline)) static unsigned digest(void)
{
	unsigned sum = total;
	for (unsigned at = 0; at < 6 * N * N; at++)
		sum = (sum ^ sum >> 15) * 31 + arrays[at % 6][at / 6];
	return sum;
}

// A loop here would be around every case.
static void run_from(size_t at)
{
	if (at == sizeof(cases) / sizeof(cases[0]))
		return;
	fill();
	total = 0;
	cases[at].run();
	printf("%s %u\n", cases[at].name, digest());
	run_from(at + 1);
	fflush(stdout);
}

int main(void)
{
	run_from(0);
	return 0;
}
