// Pipelines through containers, algorithms and calls. `//= RULE...` is as in rewrites.c.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <vector>

#define KERNEL __attribute__((noinline))

using numbers = std::vector<double>;

KERNEL double costly(double x)
{
	for (int step = 0; step < 100; step++)
		x = std::sqrt(x * x + 1e-9);
	return x;
}

KERNEL double by_algorithms(const numbers &in)
{
	numbers out(in.size());
	std::transform(in.begin(), in.end(), out.begin(), costly);
	return std::accumulate(out.begin(), out.end(), 0.0); //= 4
}

KERNEL double by_hand(const numbers &in)
{
	numbers large, out;
	for (double x : in)
		if (x > 2)
			large.push_back(x);
	for (size_t i = 0; i < large.size(); i++) //= 2
		out.push_back(costly(large[i]));
	return out.back();
}

KERNEL double by_count(const numbers &in)
{
	numbers large, out;
	for (double x : in)
		if (x > 2)
			large.push_back(x);
	for (double x : large) //= none
		out.push_back(costly(x / large.size()));
	return out.back();
}

KERNEL void produce(const numbers &in, numbers &made)
{
	for (size_t i = 0; i < in.size(); i++)
		made[i] = costly(in[i]);
}

KERNEL double consume(const numbers &given)
{
	double sum = 0;
	for (size_t i = 0; i < given.size(); i++) //= 4
		sum += given[i];
	return sum;
}

KERNEL void produce_unsorted(const numbers &in, numbers &made)
{
	for (size_t i = 0; i < in.size(); i++)
		made[i] = costly(in[i] + 1);
}

KERNEL double consume_sorted(const numbers &given)
{
	double sum = 0;
	for (size_t i = 0; i < given.size(); i++) //= none
		sum += given[i] * i;
	return sum;
}

int main(int argc, char **)
{
	numbers in(5999 + argc), between(in.size()), sorted(in.size());
	for (size_t i = 1; i < in.size(); i++)
		in[i] = std::sin(i + in[i - 1]) + 2;
	std::printf("%g\n", by_algorithms(in));
	std::printf("%g\n", by_hand(in));
	std::printf("%g\n", by_count(in));
	produce(in, between);
	std::printf("%g\n", consume(between));
	produce_unsorted(in, sorted);
	std::sort(sorted.begin(), sorted.end());
	std::printf("%g\n", consume_sorted(sorted));
}
