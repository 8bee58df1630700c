// As recursions.c, for C++.
// clang-format off
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <vector>

namespace sorting {
void sort(std::vector<int> &v, int low, int high) // observed
{
	if (high - low < 16) {
		std::sort(v.begin() + low, v.begin() + high);
		return;
	}
	int middle = (low + high) / 2;
	sort(v, low, middle);
	sort(v, middle, high);
	std::vector<int> merged(high - low);
	std::merge(v.begin() + low, v.begin() + middle, v.begin() + middle, v.begin() + high, merged.begin());
	std::copy(merged.begin(), merged.end(), v.begin() + low);
}
} // namespace sorting

struct Tree {
	std::vector<int> leaves;

	long weigh(size_t low, size_t high) const // proved
	{
		if (high - low < 2)
			return high > low ? leaves[low] % 11 : 0;
		auto left = weigh(low, (low + high) / 2);
		auto right = weigh((low + high) / 2, high);
		return (3 * left + right) % 1000003;
	}
};

static void list(int low, int high, std::vector<int> &out) // none
{
	if (high - low < 2) {
		out.push_back(low * 7919 % 10007);
		return;
	}
	list(low, (low + high) / 2, out);
	list((low + high) / 2, high, out);
}

static long fails(int n) // none
{
	if (n > 40)
		throw std::range_error("too deep");
	if (n < 2)
		return n;
	long a = fails(n - 1);
	long b = fails(n - 2);
	return a ^ 3 * b;
}

int main(int argc, char **argv)
{
	int depth = argc > 1 ? atoi(argv[1]) : 0;
	Tree tree;
	list(0, 1 << depth, tree.leaves);
	sorting::sort(tree.leaves, 0, tree.leaves.size());
	printf("%ld\n", tree.weigh(0, tree.leaves.size()));
	try {
		printf("%ld\n", fails(depth + 5));
	} catch (const std::range_error &) {
		puts("caught");
	}
}
