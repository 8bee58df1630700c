// SkelML's four stages: the lengths of triangles' sides, two filters, and a costly area.
#include <math.h>
#include <stdio.h>

enum { N = 6000, STRIPS = 600 };

struct sides {
	double a, b, c;
};

struct sides sides[N], proper[N], scalene[N];
double areas[N];

static struct sides lengths(int i)
{
	double x = i % 17, y = i % 13, z = i % 11;
	return (struct sides){ hypot(x, y), hypot(x - z, y), z };
}

static double area(struct sides t)
{
	double half = (t.a + t.b + t.c) / 2, square = half * (half - t.a) * (half - t.b) * (half - t.c),
	       root = 1;
	for (int step = 0; step < STRIPS; step++)
		root = (root + square / root) / 2;
	return root;
}

int main(int argc, char **argv)
{
	int n = N - 1 + argc, propers = 0, scalenes = 0;
	(void)argv;
	for (int i = 0; i < n; i++)
		sides[i] = lengths(i);
	for (int i = 0; i < n; i++)
		if (sides[i].a + sides[i].b > sides[i].c + 0.01)
			proper[propers++] = sides[i];
	for (int i = 0; i < propers; i++)
		if (proper[i].a != proper[i].b)
			scalene[scalenes++] = proper[i];
	for (int i = 0; i < scalenes; i++)
		areas[i] = area(scalene[i]);
	printf("%d %g\n", scalenes, areas[scalenes / 2]);
	return 0;
}
