// Each thing that a loop writes has a row, and the loop is safe only if each row has a remedy.
#include "storage.h"

#include <stdio.h>
#include <stdlib.h>

#define KERNEL static __attribute__((noinline))

enum { N = 400 };
int in[N], out[N], order[N], latest;
static long bins[4];
static int verbose, width;

KERNEL int steps_of(int value)
{
	return value % 7;
}

KERNEL long fields(int n)
{
	struct {
		long steps;
		int last, bad;
	} t = { 0, 0, -1 };
	for (int i = 0; i < n; i++) // expect reduction evidence=proved row=t.steps:fold
		t.steps += steps_of(in[i]);
	for (int i = 0; i < n; i++) { // expect reduction row=t.steps:fold row=t.last:private
		t.last = steps_of(in[i]);
		t.steps += t.last * t.last;
	}
	for (int i = 0; i < n; i++) { // expect dependent|unknown row=t.last:private
		t.last = steps_of(in[i]);
		if (in[i] == 37)
			t.bad = i;
		out[i] = t.last;
	}
	return t.steps + t.last + t.bad;
}

KERNEL void add(long *sum, int value)
{
	sum[value & 3] = sum[value & 3] / 2 + value;
}

KERNEL long equal_names(long *others, int n)
{
	long sum = 0;
	for (int i = 0; i < n; i++) { // expect dependent row=sum:fold row=others:carried
		sum += in[i];
		add(others, in[i]);
	}
	return sum;
}

KERNEL void evidence(int *to, const int *from, int n)
{
	for (int i = 0; i < n; i++) // expect parallel evidence=proved row=out:disjoint
		out[i] = in[i] / 3;
	for (int i = 0; i < n; i++) // expect parallel evidence=observed assumption=to_does_not_overlap_from
		to[i] = from[i] / 3;
	for (int i = 0; i < n; i++) // expect parallel evidence=observed assumption=meet_in_out
		out[order[i]] = i;
	for (int i = 0; i < n / 5; i++) // expect parallel evidence=proved pragma=if(width_<=_5)
		for (int j = 0; j < width; j++)
			out[i * 5 + j] = in[i] / (j + 1);
	for (int i = 0; i < n; i++) // expect unknown reason=did_not_run
		if (in[i] < 0)
			to[i] = from[i];
	for (int i = 0; i < n; i++) // expect reduction evidence=proved row=bins:fold
		bins[in[i] & 3] += i;
}

KERNEL void untaken(int n)
{
	for (int i = 1; i < n; i++) // expect unknown row=out:unknown
		if (in[i] < 0)
			out[i] = out[i - 1];
		else
			out[i] = in[i] / 5;
	for (int i = 0; i < n; i++) { // expect unknown reason=did_not_run
		out[i] = in[i] / 7;
		if (in[i] < 0)
			order[-in[i]] = i;
	}
	for (int i = 0; i < n; i++) { // expect unknown reason=did_not_run row=printf():unknown
		out[i] = in[i] / 9;
		if (in[i] < 0)
			printf("%d is negative\n", i);
	}
	for (int i = 0; i < n; i++) { // expect parallel pragma=if(!verbose) row=printf():switched-off
		out[i] = in[i] / 13;
		if (verbose)
			printf("%d\n", out[i]);
	}
	for (int i = 0; i < n; i++) { // expect parallel evidence=proved
		if (in[i] < 0) {
			fprintf(stderr, "%d is negative\n", i);
			exit(1);
		}
		out[i] = in[i] / 11;
	}
}

KERNEL void one_line(int n, int m)
{
	int last = 0;
	// clang-format off
	for (int i = 0; i < n; i++) { out[i] = in[i] / 3; if (in[i] < 0) order[-in[i]] = i; } // expect unknown
	// clang-format on
	for (int i = 0; i < n; i++) { // expect parallel evidence=proved row=last:private
		for (int j = 0; j < m; j++)
			last = in[j] / (i + 1);
		out[i] += last;
	}
}

KERNEL int flags_and_steps(int *restrict to, int n)
{
	int changed = 0;
	for (int i = 0; i < n; i++) // expect reduction evidence=proved row=changed:fold
		if (out[i] > 5) {
			out[i] /= 2;
			changed = 1;
		}
	for (int i = 0; i < n / 2; i++) { // expect parallel row=to:induction
		*to++ = in[i] / 3;
		*to++ = in[i] / 5;
	}
	return changed;
}

KERNEL void other_unit(int n)
{
	struct cursor cursor = { 0 };
	for (int i = 0; i < n; i++) // expect unsafe
		out[i] = take(&cursor) / (in[i] + 1);
	for (int i = 0; i < n; i++) // expect any pragma=none row=factor:per-thread
		out[i] += scaled(in[i]);
	for (int i = 0; i < n; i++) // expect parallel evidence=observed assumption=halved()
		out[i] += halved(in[i]);
	for (int i = 0; i < n; i++) // expect unknown reason=writes_static_data
		out[i] += clamped(in[i]);
	for (int i = 0; i < n; i++) // expect unknown reason=writes_static_data
		out[i] += tallied(in[i]);
	for (int i = 0; i < n; i++) // expect unknown reason=calls_note
		out[i] += noted(in[i]);
	for (int i = 0; i < n; i++) // expect unknown reason=calls_rand
		out[i] += redrawn(in[i]);
	for (int i = 0; i < 9; i += 1 + (n < 9)) // expect unknown reason=distance_40
		out[i] = out[i + 40] / 2;
	for (int i = 0; i < n; i++) { // expect parallel pragma=lastprivate(latest)
		latest = 1000 % (i + 2);
		out[i] += latest;
	}
}

int main(int argc, char **argv)
{
	(void)argv;
	int n = N - 1 + argc, *copy = calloc(N, sizeof(int));
	long *sum = calloc(4, sizeof(long));
	for (int i = 0; i < n; i++)
		in[i] = i * 37 % 101 + argc - 1, order[i] = i * 7 % N;
	verbose = argc > 1, width = argc + 3;
	set_factor(argc + 2);
	printf("%ld %ld\n", fields(n), equal_names(sum, n));
	evidence(argc > 5 ? in : copy, argc > 6 ? out : in, n);
	untaken(n);
	one_line(n, width);
	printf("%d\n", flags_and_steps(copy, n));
	other_unit(n);
	printf("%d %d %ld %ld %d\n", out[9], copy[9], bins[1], sum[2], latest_seen() + order[3]);
	free(copy);
	free(sum);
	return 0;
}
