// Filters that are rewritten, marked //= packets, and near misses that must stay as they are.
#include <math.h>
#include <stdio.h>

#define KERNEL __attribute__((noinline))
#define KEEP(x) (out[kept++] = (x))

enum { N = 3001 };

struct point {
	double x, y;
};

double in[N], out[N];
struct point points[N], near[N];
struct {
	unsigned items[N];
	int count;
} bag;

static void show(const double *items, long count)
{
	double hash = 0;
	for (long at = 0; at < count; at++)
		hash = fmod(hash * 1.5 + items[at], 1e6);
	printf("%ld %.17g\n", count, hash);
}

KERNEL void plain(int n)
{
	int kept = 0, i, negative = 0;
	double y, *next = out;
	for (int at = 1; at < n; at++) //= packets
		if (in[at] > in[at - 1])
			out[kept++] = in[at];
	show(out, kept);
	for (i = 0; i <= n - 2; ++i) { //= packets
		y = cos(in[i] * 9);
		negative += y < 0;

		if (y < 0.2)
			continue;
		*next++ = y * y; /* a comment */
	}
	show(out, next - out);
	kept = negative % 7;
	for (size_t at = 0; at < (size_t)n; at++) //= packets
		if (fabs(points[at].x) < 0.5) {
			near[kept] = points[at];
			kept += 1;
		}
	show(&near[0].x, 2L * kept);
	for (int at = 0; at < n; at++) //= packets
		if (at % 3 && in[at] > 0)
			bag.items[bag.count++] = at;
	printf("%d %u\n", bag.count, bag.items[bag.count / 2]);
}

KERNEL void through_pointers(double *to, const double *from, int n)
{
	int kept = 0;
	for (int at = 0; at < n; at++) //= same
		if (from[at] > -0.9)
			to[kept++] = from[at] / 2;
	show(to, kept);
}

KERNEL void not_plain(int n)
{
	int kept = 0, last = 0;
	for (int at = 0; at < n; at++) //= same
		if (in[at] > 0) {
			out[kept] = in[at] + kept;
			kept++;
		}
	show(out, kept);
	kept = 0;
	for (int at = 0; at < n; at++) //= same
		if (in[at] > 0)
			KEEP(in[at]);
	show(out, kept);
	kept = 0;
	for (int at = 0; at < n; at++) { //= same
		if (in[at] > 0)
			out[kept++] = in[at];
		else
			last = at;
	}
	show(out, kept - last % 2);
	kept = 0;
	for (int at = 0; at < n; at++) { //= same
		if (in[at] > 0.5)
			out[kept++] = in[at];
		if (in[at] < -0.5)
			out[kept++] = -in[at];
	}
	show(out, kept);
	kept = 0;
	for (int at = 0; at < n; at++) //= same
		if (in[at] > -0.9)
			in[kept++] = in[at];
	show(in, kept);
}

int main(int argc, char **argv)
{
	int n = N - 1 + argc;
	(void)argv;
	for (int at = 0; at < n; at++)
		points[at] = (struct point){ in[at] = sin(at), at };
	plain(n);
	not_plain(n);
	through_pointers(in + 1, in, n - 1);
	return 0;
}
