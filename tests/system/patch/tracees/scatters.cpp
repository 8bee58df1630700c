// Folds into elements, and extremes with their places. The comments are as in scratch.c.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

const int N = 600, BINS = 16;
static int keys[N];
static long totals[BINS];
static double costs[N];

__attribute__((noinline)) static int slow(unsigned x)
{
	for (int r = 0; r < 1500; r++)
		x = x * 1664525U + (x >> 13) + 1;
	return x % BINS;
}

static void show(const long *counts)
{
	for (int bin = 0; bin < BINS; bin++)
		std::printf("%ld%c", counts[bin], bin + 1 < BINS ? ' ' : '\n');
}

__attribute__((noinline)) void behind_pointer(int n, int bins)
{
	long *counts = (long *)calloc(bins, sizeof *counts);
	for (int i = 0; i < n; i++) //= own counts
		counts[keys[i]] += i;
	show(counts);
	free(counts);
}

__attribute__((noinline)) void of_unknown_size(int n, long *counts)
{
	for (int i = 0; i < n; i++) { //= merged sums for counts
		int bin = slow(i);
		if (bin != 3)
			counts[bin]++;
		counts[keys[i]] = counts[keys[i]] + bin;
	}
}

__attribute__((noinline)) static void add(int bin, long amount)
{
	totals[bin] += amount;
}

__attribute__((noinline)) void in_callee(int n)
{
	for (int i = 0; i < n; i++) //= atomic folds into totals
		add(slow(i), i);
}

struct Tally {
	std::vector<long> counts = std::vector<long>(BINS, 5);
	__attribute__((noinline)) void take(int n)
	{
		for (int i = 0; i < n; i++) //= merged copies of counts
			counts[keys[i]] ^= i;
	}
};

__attribute__((noinline)) void extremes(int n, double start)
{
	double least = start, most = start;
	int first = -1, last = -1;
	const double *place = nullptr;
	for (int i = 0; i < n; i++) //= best in each block for first
		if (costs[i] < least) {
			first = i;
			least = costs[i];
			place = &costs[i];
		}
	for (int i = 0; i < n; i++) //= best in each block for last
		if (i % 7 && i < 400 && costs[i] >= most)
			most = costs[i], last = i;
	std::printf("%a %d %td %a %d\n", least, first, place ? place - costs : -1, most, last);
}

// What it takes depends on the best so far.
__attribute__((noinline)) void margin(int n)
{
	double least = 99, gap = 0;
	for (int i = 0; i < n; i++) //= dependent
		if (costs[i] < least)
			gap = least - costs[i], least = costs[i];
	std::printf("%a %a\n", least, gap);
}

int main(int argc, char **)
{
	for (int i = 0; i < N; i++)
		keys[i] = i * i % 13, costs[i] = i % 50 ? (i * 37 + 11) % 23 : NAN;
	for (int n = N * argc; n >= 0; n -= N) {
		Tally tally;
		behind_pointer(n, BINS * argc);
		of_unknown_size(n, totals + argc - 1), in_callee(n), show(totals);
		tally.take(n), show(tally.counts.data());
		extremes(n, 10), extremes(n, 22), extremes(n, NAN);
		margin(n);
	}
}
