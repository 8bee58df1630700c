// Each dependence names its variable, the member, and where that was declared or allocated.
// clang-format off
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline))

struct tally {
	int runs;
	struct {
		long steps, peak;
	} inner;
	double weight;
};

int keys[500];
unsigned chained; // named @chained
struct tally overall; // named @overall

APART int steps_of(int k)
{
	return k * k % 7;
}

APART void add(long *bins, int k)
{
	bins[k & 3] += k;
}

APART long equal_names(long *bins, int n)
{
	long sum = 0; // named @local
	for (int i = 0; i < n; i++) { // shows sum@local register.flow\+ sum@heap heap.flow
		sum += keys[i];
		add(bins, keys[i]);
	}
	return sum;
}

APART double members(int n)
{
	struct tally t = { 0 }; // named @t
	for (int i = 0; i < n; i++) { // shows t.inner.steps@t t.weight@t lacks t.runs \?
		t.inner.steps += steps_of(i);
		t.weight = t.weight / 2 + keys[i];
	}
	return t.weight + (double)t.inner.steps;
}

APART void note(struct tally *into, int k)
{
	into->runs++;
	into->inner.peak = into->inner.peak / 2 + k;
}

APART void through_pointers(struct tally *shared, int n)
{
	for (int i = 0; i < n; i++) // shows boxed->runs@boxed.heap.flow\+ boxed->inner.peak@boxed lacks \?
		note(shared, i);
	for (int i = 0; i < n; i++) // shows overall.runs@overall.static.flow\+ overall.inner.peak@overall
		note(&overall, i);
}

APART void promoted(int n)
{
	for (int i = 0; i < n; i++) // shows chained@chained lacks \?
		chained = chained * 31 ^ i;
}

APART void promoted_and_stored(int n)
{
	for (int i = 0; i < n; i++) // shows overall.weight@overall lacks keys
		keys[i] += (int)(overall.weight = overall.weight / 2 + 1);
}

APART void promoted_member(struct tally *restrict shared, int n)
{
	for (int i = 0; i < n; i++) // shows boxed->weight@boxed lacks \?
		shared->weight = shared->weight / 3 + keys[i];
}

APART void callers_struct(struct tally *theirs, int n) // named @theirs
{
	for (int i = 0; i < n; i++) // shows theirs->inner.peak@theirs lacks \?
		theirs->inner.peak = theirs->inner.peak / 2 + keys[i];
}

int main(int argc, char **argv)
{
	long *sum = calloc(4, sizeof(long)); // named @heap
	struct tally *boxed = calloc(1, sizeof(*boxed)); // named @boxed
	int n = 499 + argc;
	(void)argv;
	keys[argc] = 5;
	long total = equal_names(sum, n);
	through_pointers(boxed, n);
	struct tally mine = { 0 };
	callers_struct(&mine, n);
	total += mine.inner.peak;
	promoted(n);
	promoted_and_stored(n);
	promoted_member(boxed, n);
	printf("%ld %ld %g %u %g\n", total, sum[1], members(n), chained, boxed->weight);
	free(sum);
	free(boxed);
	return 0;
}
