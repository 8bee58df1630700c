// Filters into containers. Those marked //= packets are rewritten.
#include <cmath>
#include <cstdio>
#include <list>
#include <vector>

#define KERNEL __attribute__((noinline))

template <class Items> static void show(const Items &items)
{
	double hash = 0;
	for (double item : items)
		hash = std::fmod(hash * 1.5 + item, 1e6);
	std::printf("%zu %.17g\n", items.size(), hash);
}

KERNEL void filters(const std::vector<double> &in, std::vector<double> &large)
{
	std::vector<double> roots = { 7 }, squares, counted, from_list;
	for (double x : in) //= packets
		if (x > 0.5)
			large.push_back(x);
	for (const auto &x : in) { //= packets
		if (x < 0)
			continue;
		roots.emplace_back(std::sqrt(x));
	}
	for (std::size_t at = 0; at < in.size(); at++) //= packets
		squares.push_back(in[at] * in[at]);
	for (double x : in) //= same
		if (x > 0)
			counted.push_back(x + counted.size());
	std::list<double> linked(in.begin(), in.end());
	for (double x : linked) //= same
		if (x > 0)
			from_list.push_back(x);
	show(roots);
	show(squares);
	show(counted);
	show(from_list);
}

int main(int argc, char **)
{
	std::vector<double> in(2000 + argc), large;
	for (std::size_t at = 0; at < in.size(); at++)
		in[at] = std::sin(at);
	filters(in, large);
	show(large);
}
