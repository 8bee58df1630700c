// Calls in every shape that playback must get right. Each kind is made often enough that ranks share it.
#include <complex.h>
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define FRAGMENT __attribute__((noinline)) static
#define EACH(i) for (int i = 0; i < ROUNDS; i++) // NOLINT(bugprone-macro-parentheses): a declarator

enum { ROUNDS = 6, LENGTH = 300 };

#ifdef __AVX__
typedef double lanes __attribute__((vector_size(32)));
#else
typedef double lanes __attribute__((vector_size(16)));
#endif
struct mixed {
	long whole;
	double part;
};
struct large {
	char tag;
	double values[5];
};

static double table[ROUNDS][LENGTH];
static __thread long per_thread[ROUNDS];

static double work(double x)
{
	for (int k = 0; k < 20000; k++)
		x = sqrt(x * x + 1);
	return x;
}

FRAGMENT char as_char(int i)
{
	return (char)('a' + (long)work(i * 9) % 26);
}
FRAGMENT float as_float(float x)
{
	return (float)work(x);
}
FRAGMENT long double as_x87(long double x)
{
	return x / 3 + work((double)x);
}
FRAGMENT long double complex as_x87_pair(int i)
{
	return work(i) / 3.0L + I * (i / 7.0L);
}
FRAGMENT double complex as_complex(double complex z)
{
	return z * work(creal(z));
}
FRAGMENT __int128 as_wide(long i)
{
	return ((__int128)work((double)i) << 70) + i;
}
FRAGMENT lanes as_lanes(lanes v)
{
	return v * work(v[1]);
}
FRAGMENT struct mixed as_mixed(struct mixed m)
{
	return (struct mixed){ m.whole + 1, work(m.part) };
}
FRAGMENT double *as_pointer(double *row, int i)
{
	return row + (long)work(i * 5) % LENGTH;
}

FRAGMENT struct large as_large(struct large from)
{
	struct large to = { .tag = (char)(from.tag + 1) };
	to.values[4] = work(from.values[2]);
	return to;
}

FRAGMENT double on_stack(long a, long b, long c, long d, long e, long f, long g, long h)
{
	return work((double)(a + b + c + d + e + f) + (double)(g * h));
}

FRAGMENT double variadic(int count, ...)
{
	va_list args;
	double sum = 0;
	va_start(args, count);
	while (count--)
		sum += va_arg(args, double);
	va_end(args);
	return work(sum);
}

FRAGMENT long recursive(int depth)
{
	return depth < 2 ? (long)work(depth) : recursive(depth - 1) ^ recursive(depth - 2) * 3;
}

FRAGMENT void fill(double *row, double seed)
{
	double base = work(seed);
	for (int at = 0; at < LENGTH; at++)
		row[at] = base + at;
}

FRAGMENT void blend(double *to, const double *from)
{
	for (int at = 0; at < LENGTH; at++)
		to[at] += from[LENGTH - 1 - at];
	to[0] = work(to[0]);
}

FRAGMENT void copy(double *to, const double *from, size_t size)
{
	to[LENGTH - 1] = work(from[0]);
	memmove(to, from, size); // a tail call
}

FRAGMENT void side_effects(int i)
{
	per_thread[i] = (long)work(i * 100);
	table[i][0] = log(i - 1.0 - i % 2 * 9); // may set errno and a floating-point flag
}

FRAGMENT void label(char *text, int i)
{
	snprintf(text, 32, "%d:%.3f", i, work(i));
}

static double total(const double *row)
{
	double sum = 0;
	for (int at = 0; at < LENGTH; at++)
		sum += row[at] * (at + 1);
	return sum;
}

static void results(int one)
{
	EACH(i)
	{
		long double complex pair = as_x87_pair(i);
		double complex z = as_complex(i + 2 * I);
		__int128 wide = as_wide(i);
		lanes v = as_lanes((lanes){ 1, 2 } + (double)i);
		struct mixed m = as_mixed((struct mixed){ i, i * 2 });
		struct large l = as_large((struct large){ 'a', { 0, 1, i } });
		printf("%c %a %La %La %La %a %a ", as_char(i), as_float((float)i), as_x87(i), creall(pair),
		       cimagl(pair), creal(z), cimag(z));
		printf("%lx %lx %a %a %ld %a %c %a ", (long)(wide >> 64), (long)wide, v[0],
		       v[sizeof(v) / sizeof(v[0]) - 1], m.whole, m.part, l.tag, l.values[4]);
		printf("%td %a %a %ld\n", as_pointer(table[0], i) - table[0],
		       on_stack(one, i, one, i, one, i, i + one, i + 2), variadic(2, 1.5, (double)i),
		       recursive(2 + i % 2));
	}
}

__attribute__((noinline)) static void in_a_frame(double seed)
{
	double rows[ROUNDS][LENGTH];
	EACH(i) fill(rows[i], seed + i);
	EACH(i) rows[i][7] = -1; // overwrites part of a skipped call's work
	EACH(i) blend(rows[i], table[i]);
	EACH(i) printf("%a\n", i % 2 ? total(rows[i]) : 0); // the rest dies unread
}

static void on_the_heap(void)
{
	double *rows[ROUNDS];
	EACH(i) fill(rows[i] = malloc(sizeof(table[0])), i);
	EACH(i)
	{
		double *moved = realloc(rows[i], 1 << 20);
		if (!moved)
			abort();
		rows[i] = moved;
	}
	EACH(i) copy(rows[i] + LENGTH, rows[i], sizeof(table[0]) / 2);
	EACH(i) printf("%a %a\n", total(rows[i]), rows[i][LENGTH + 9]);
	EACH(i) free(rows[i]);
	EACH(i) blend(rows[i] = calloc(LENGTH, sizeof(double)), table[i]);
	EACH(i) printf("%a\n", total(rows[i]));
	EACH(i) free(rows[i]);
}

static void in_a_file(void)
{
	FILE *file = fopen("mapped.out", "w+");
	if (!file || ftruncate(fileno(file), sizeof(table)) != 0)
		abort();
	double *rows = mmap(NULL, sizeof(table), PROT_READ | PROT_WRITE, MAP_SHARED, fileno(file), 0);
	EACH(i) fill(rows + i * LENGTH, i);
	EACH(i)
	{
		double first;
		if (pread(fileno(file), &first, sizeof(first), i * (off_t)sizeof(table[0])) > 0)
			printf("%a\n", first);
	}
	munmap(rows, sizeof(table));
	fclose(file);
}

int main(int argc, char **argv)
{
	char labels[ROUNDS][32];
	clock_t began = clock();
	(void)argv;
	puts("begin");
	results(argc);
	EACH(i) fill(table[i], i);
	in_a_frame(1);
	in_a_frame(2);
	on_the_heap();
	EACH(i)
	{
		errno = 0;
		feclearexcept(FE_ALL_EXCEPT);
		side_effects(i);
		printf("%d %d %ld\n", errno, fetestexcept(FE_INVALID), per_thread[i]);
	}
	EACH(i) label(labels[i], i);
	EACH(i) puts(labels[i]);
	in_a_file();
	fprintf(stderr, "took %ld ticks\n", (long)(clock() - began));
	return 3;
}
