// Each argument runs a few lines that one hint is about.
#include <algorithm>
#include <cstdio>
#include <vector>

enum { SIDE = 500, LARGE = 1 << 24 };
static double matrix[SIDE][SIDE];
static int keys[1 << 16], table[LARGE];

/** Two columns at once make no even phase. */
static double columns()
{
	double sum = 0;
	for (int j = 0; j < SIDE; j++)
		for (int k = 0; k < SIDE; k++)
			sum += matrix[k][j];
	for (int round = 0; round < 4; round++)
		for (int j = 1; j < SIDE; j++)
			for (int k = 0; k < SIDE; k++)
				sum += matrix[k][round] * matrix[k][j]; // costliest
	return sum;
}

static double separate_rows()
{
	std::vector<double *> rows(4 * SIDE);
	for (auto &row : rows)
		row = new double[SIDE]();
	double sum = 0;
	for (int j = 0; j < SIDE; j++)
		for (const double *row : rows)
			sum += row[j];
	return sum;
}

/** The result is written along its rows, but only once for each walk down a column. */
static double product()
{
	static double left[8][SIDE];
	static volatile double result[SIDE][SIDE];
	left[1][1] = matrix[1][1];
	for (int i = 0; i < 8; i++)
		for (int j = 0; j < SIDE; j++)
			for (int k = 0; k < SIDE; k++)
				result[i][j] = result[i][j] + left[i][k] * matrix[k][j];
	return result[1][1];
}

/** A fifth of the accesses go down the columns. The first pass has the page faults. */
static double passes()
{
	static volatile double large[5 * SIDE][4 * SIDE];
	double sum = 0;
	for (auto &row : large) // fresh
		for (auto &cell : row)
			cell = 1;
	for (auto &row : large) // used
		for (auto &cell : row)
			cell = 2;
	for (int j = 0; j < 4 * SIDE; j += 2)
		for (auto &row : large)
			sum += row[j];
	return sum;
}

/** Its rows are so short that the prefetcher follows a walk down a column. */
static double narrow()
{
	static volatile float weights[40000][17];
	double sum = 0;
	for (int round = 0; round < 4; round++)
		for (int j = 0; j < 17; j++)
			for (auto &row : weights)
				sum += row[j];
	return sum;
}

struct node {
	int key;
	node *next;
};

__attribute__((noinline)) static void append(node *last, int key, bool only_if_new)
{
	if (only_if_new)
		for (; last->next; last = last->next) {
			if (last->key == key)
				return;
		}
	else
		while (last->next)
			last = last->next;
	last->next = new node{ key, nullptr };
}

static double appends(bool only_if_new)
{
	node *first = new node{};
	for (int key = 1; key < 1000; key++)
		append(first, key, only_if_new);
	return first->next->key;
}

static double sorts()
{
	for (unsigned turn = 0; turn < 8; turn++) {
		for (unsigned at = 0; at < sizeof(keys) / sizeof(*keys); at++)
			keys[at] = (at + turn) * 2654435761U >> 8;
		for (int *part = keys; part < std::end(keys); part += 256)
			std::sort(part, part + 256);
	}
	return keys[128];
}

/** As many accesses in each loop, but only one of them misses. */
static double misses(unsigned state)
{
	double sum = 0;
	for (int at = 0; at < 200000; at++) // near
		sum += keys[(state = state * 1664525 + 1013904223) >> 24];
	for (int at = 0; at < 200000; at++) // far
		sum += table[(state = state * 1664525 + 1013904223) >> 8];
	return sum;
}

/** After a swap, each addition would wait for the one before. */
static double row_sums()
{
	static double terms[600][500], sums[8][600];
	for (auto &row : terms)
		row[1] = matrix[1][1];
	for (int i = 0; i < 8; i++)
		for (int k = 0; k < 500; k++)
			for (int j = 0; j < 600; j++)
				sums[i][j] += terms[i][k] * terms[j][k];
	return sums[keys[1]][1];
}

/** Nearly all of these end at once, and no table would beat that. */
static double short_searches(unsigned state)
{
	double sum = 0;
	for (int at = 0; at < 64; at++)
		keys[at] = at;
	for (int turn = 0; turn < 400000; turn++) {
		int at = 0, key = (int)((state = state * 1664525 + 1013904223) >> (turn % 200 ? 31 : 26));
		for (; at < 64 && keys[at] != key;)
			at++;
		sum += at;
	}
	return sum;
}

struct pair {
	double x, y;
	__attribute__((always_inline)) void operator+=(const pair &other)
	{
		x += other.x;
	}
};

static double operators()
{
	static pair sums[50000], terms[50000];
	terms[keys[1]].x = 1;
	for (int turn = 0; turn < 400; turn++)
		for (int at = 0; at < 50000; at++)
			sums[at] += terms[at]; // operator
	return sums[keys[1]].x;
}

/** Each element needs its neighbour's new value, or goes between two loops that take turns. */
static double stencil(bool is_in_place)
{
	static double cells[100000], others[100000];
	double *to = is_in_place ? cells : others;
	cells[keys[1]] = 1;
	for (int turn = 0; turn < 60; turn++) {
		for (int at = 1; at < 99999; at++)
			to[at] = (cells[at - 1] + cells[at] + cells[at + 1]) / 3;
		if (is_in_place)
			continue;
		// The way back.
		// It lies too far down to pass for a part of that statement.
		for (int at = 1; at < 99999; at++)
			cells[at] = others[at] / 2;
	}
	return cells[keys[1]];
}

int main(int argc, char **argv)
{
	matrix[argc][argc] = keys[argc] = table[argc] = argc;
	std::vector<int> grown;
	for (int at = 0; at < 3000; at++)
		grown.push_back(at);
	double sum = *argv[1] == 'c'   ? columns()
	             : *argv[1] == 'r' ? separate_rows()
	             : *argv[1] == 'x' ? product()
	             : *argv[1] == 'p' ? passes()
	             : *argv[1] == 'n' ? narrow()
	             : *argv[1] == 'a' ? appends(argv[1][1] == 'u')
	             : *argv[1] == 'w' ? row_sums()
	             : *argv[1] == 'b' ? short_searches(argc)
	             : *argv[1] == 'o' ? operators()
	             : *argv[1] == 't' ? stencil(argv[1][1] == 'o')
	             : *argv[1] == 's' ? sorts()
	                               : misses(argc);
	std::printf("%g %d\n", sum, grown[argc]);
}
