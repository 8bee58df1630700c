// Skeletons through containers and the standard algorithms. `//= NAME` gives a loop's skeleton.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <iterator>
#include <list>
#include <numeric>
#include <vector>

#define KERNEL __attribute__((noinline))

using numbers = std::vector<double>;

static bool is_large(double x)
{
	return x > 2;
}

KERNEL double by_algorithms(const numbers &in)
{
	numbers roots(in.size()), large, grown;
	auto root = [](double x) { return std::cbrt(x); };
	std::transform(in.begin(), in.end(), roots.begin(), root);               //= map
	std::copy_if(in.begin(), in.end(), std::back_inserter(large), is_large); //= filter
	std::transform(in.begin(), in.end(), std::back_inserter(grown), root);   //= map
	double sum = std::accumulate(large.begin(), large.end(), 0.0);           //= fold
	sum += std::inner_product(in.begin(), in.end(), roots.begin(), 0.0);     //= foldmap
	auto mix = [](double so_far, double x) { return so_far * 0.5 + x; };
	return sum + std::accumulate(grown.begin(), grown.end(), 0.0, mix); //= none
}

KERNEL double by_hand(const numbers &in, const std::list<double> &linked)
{
	numbers large, roots, all, from_list, unique;
	for (double x : in) //= filter
		if (is_large(x))
			large.push_back(x);
	for (const double &x : in) //= mapfilter
		if (is_large(x))
			roots.push_back(std::cbrt(x));
	for (size_t i = 0; i < in.size(); i++) //= map
		all.push_back(std::exp(in[i]));
	for (double x : linked) //= filter
		if (is_large(x))
			from_list.push_back(x);
	for (double x : in) //= none
		if (unique.empty() || unique.back() < x)
			unique.push_back(x);
	return large.back() + roots.back() + all.back() + from_list.back() + unique.back();
}

int main(int argc, char **)
{
	numbers in(299 + argc);
	for (size_t i = 0; i < in.size(); i++) //= map
		in[i] = std::sin(i) + 2;
	std::printf("%g\n", by_algorithms(in));
	std::printf("%g\n", by_hand(in, { in.begin(), in.end() }));
}
