// What a clause cannot name in C++, and exceptions.
#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <utility>
#include <vector>

#include "names.h"

#define KERNEL __attribute__((noinline))

static unsigned work(unsigned x)
{
	for (int round = 0; round < 20; round++)
		x = x * 1664525U + (x >> 13) + 1;
	return x;
}

long total;

struct Mesh {
	static long triangles;
	long edges = 0;
	double area = 0;
	std::vector<double> sides;

	KERNEL void count(long &corners)
	{
		for (size_t i = 0; i < sides.size(); i++) { //= accumulator
			triangles += work(i) % 5;
			this->edges += work(i) % 3;
			corners += work(i) % 7;
		}
		for (double side : sides) //= terms
			area += side * side;
		for (auto it = sides.begin(); it != sides.end(); ++it) //= terms
			area -= *it / 3;
	}
};
long Mesh::triangles;

KERNEL void checked(const std::vector<unsigned> &in, std::vector<unsigned> &out, int n)
{
	for (size_t i = 0; i < out.size(); i++) //= plain
		out.at(i) = work(i);
	for (int i = 0; i < n; i++) //= may throw
		out[i] = work(in.at(i / 2));
}

long checksum;
double peak;

template <int STEP> KERNEL void fold_globals(int n)
{
	for (int i = 0; i < n; i++) //= accumulator
		checksum += work(i) % STEP;
}

KERNEL void spell_twice(int n)
{
	for (int i = 0; i < n; i++) { //= blocks
		::peak = ::peak > work(i) / 7.0 ? ::peak : work(i) / 7.0;
		peak = peak > work(~i) / 7.0 ? peak : work(~i) / 7.0;
	}
}

struct Tagged {
	const int id;
	unsigned value;
};

int main(int argc, char **)
{
	auto [width, height] = std::pair(30 * argc, 20);
	std::vector<unsigned> image(width * height), half(image.size() / 2);
	for (int y = 0; y < height; y++) //= a reference to
		for (int x = 0; x < width; x++)
			image[y * width + x] = work(x * y);
	for (int i = 0; i < 600 * argc; i++) //= plain
		::total += work(i);
	Mesh mesh;
	long corners = 0;
	for (unsigned pixel : image)
		mesh.sides.push_back(pixel / 7.0);
	mesh.count(corners);
	double least = 1e300;
	for (double side : mesh.sides) //= blocks
		least = std::min(side, least);
	Tagged tagged = { 3, 0 };
	for (int i = 0; i < 600 * argc; i++) {
		tagged.value = work(i);
		image[i] = tagged.value / tagged.id;
	}
	try {
		checked(half, image, 600 * argc);
	} catch (const std::out_of_range &) {
		std::puts("refused");
	}
	fold_globals<9>(600 * argc);
	spell_twice(6000 * argc);
	std::printf("%ld %a\n", checksum, peak);
	raise_each(image);
	raise_some(image, 500 * argc);
	std::printf("%u %u %ld %ld %ld %ld %a %a\n", image[77], tagged.value, total, Mesh::triangles,
	            mesh.edges, corners, mesh.area, least);
}
