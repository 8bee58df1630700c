// Uneven: a ray tracer, whose rays bounce between spheres up to four times.
#include <math.h>
#include <stdio.h>

#ifndef SIZE
#define SIZE 700
#endif

enum { SPHERES = 40, BOUNCES = 4 };

struct vector {
	double x, y, z;
};

struct vector centres[SPHERES];
float image[SIZE * SIZE];

static double dot(struct vector a, struct vector b)
{
	return a.x * b.x + a.y * b.y + a.z * b.z;
}

static struct vector along(struct vector from, double distance, struct vector way)
{
	return (struct vector){ from.x + distance * way.x, from.y + distance * way.y,
		                from.z + distance * way.z };
}

static double shade(struct vector from, struct vector way, int bounces)
{
	double nearest = INFINITY;
	int hit = -1;
	for (int sphere = 0; sphere < SPHERES; sphere++) {
		struct vector to = along(centres[sphere], -1, from);
		double middle = dot(to, way), square = 1 - dot(to, to) + middle * middle;
		if (square > 0 && middle > sqrt(square) + 1e-6 && middle - sqrt(square) < nearest) {
			nearest = middle - sqrt(square);
			hit = sphere;
		}
	}
	if (hit < 0 || !bounces)
		return 0.5 + way.y / 2;
	struct vector point = along(from, nearest, way), normal = along(point, -1, centres[hit]);
	return 0.8 * shade(point, along(way, -2 * dot(way, normal), normal), bounces - 1);
}

int main(void)
{
	for (int sphere = 0; sphere < SPHERES; sphere++)
		centres[sphere] =
			(struct vector){ 6 * sin(sphere * 2.4), 3 * cos(sphere * 1.7) - 2, 9 + sphere % 5 };
	for (int ray = 0; ray < SIZE * SIZE; ray++) {
		int row = ray / SIZE;
		struct vector way = { 1.0 * (ray % SIZE) / SIZE - 0.5, 1.0 * row / SIZE - 0.5, 0.7 };
		image[ray] = (float)shade((struct vector){ 0 },
		                          along((struct vector){ 0 }, 1 / sqrt(dot(way, way)), way), BOUNCES);
	}
	long total = 0;
	for (int ray = 0; ray < SIZE * SIZE; ray++)
		total += (long)(255 * image[ray]);
	printf("%ld\n", total);
	return 0;
}
