// What looks shared in the machine code and is not, and what is shared without looking so.
#include <cstdio>
#include <map>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#define KERNEL static __attribute__((noinline))

enum { N = 200 };
int in[N], out[N];

struct Source {
	virtual int next() = 0;
};

struct Tickets : Source {
	int issued = 0;
	int next() override
	{
		return issued++;
	}
};

struct Tree {
	int value;
	Tree *left, *right;
};

static int weight(int key)
{
	static const std::vector<int> table(64, 3);
	return table[key & 63] * key;
}

static int doubled(const int &value)
{
	return 2 * value;
}

static int smoothed(int value)
{
	int window[8];
	for (int k = 0; k < 8; k++)
		window[k] = in[(value + k) % N];
	return window[value & 7] + window[(value >> 3) & 7];
}

KERNEL int count_below(const Tree *tree, int limit)
{
	return tree ? (tree->value < limit) + count_below(tree->left, limit) + count_below(tree->right, limit)
	            : 0;
}

KERNEL void innocent(const Tree *tree, const std::map<int, int> &prices, int n)
{
	std::vector<std::pair<int, int>> keyed(n);
	for (int i = 0; i < n; i++) // expect parallel
		keyed[i] = std::make_pair(in[i], i);
	for (int i = 0; i < n; i++) // expect parallel evidence=proved
		out[i] = doubled(i) / (keyed[i].first + 1);
	for (int i = 0; i < n; i++) // expect parallel
		out[i] += weight(i);
	for (int i = 0; i < n; i++) // expect parallel evidence=proved
		out[i] += smoothed(in[i]);
	for (int i = 0; i < n; i++) // expect parallel
		out[i] += count_below(tree, in[i]);
	for (int i = 0; i < n; i++) { // expect parallel
		std::ostringstream text;
		text << "item " << in[i];
		out[i] += text.str().size();
	}
	for (int i = 0; i < n; i++) { // expect parallel
		std::vector<int> own(8 + in[i] % 3, i);
		own.push_back(in[i]);
		std::string name = "a rather long name, " + std::to_string(own.back());
		out[i] += own[3] + name.size();
	}
	for (int i = 0; i < n; i++) { // expect parallel
		auto found = prices.find(in[i] % 4);
		out[i] += found == prices.end() ? 0 : found->second;
	}
}

KERNEL int guilty(int n)
{
	Tickets tickets;
	std::vector<int> kept;
	kept.reserve(n);
	for (int i = 0; i < n; i++) // expect unsafe
		out[i] += tickets.next() / (in[i] + 1);
	for (int i = 0; i < n; i++) // expect unsafe
		kept.push_back(in[i] / 7);
	for (int i = 0; i < n; i++) // expect unsafe
		if (in[i] < 0)
			kept.push_back(i);
	return kept[5] + kept.size();
}

int main(int argc, char **)
{
	int n = N - 1 + argc;
	Tree low{ 10, nullptr, nullptr }, high{ 90, nullptr, nullptr }, root{ 50, &low, &high };
	for (int i = 0; i < n; i++)
		in[i] = i * 37 % 101 + argc - 1;
	innocent(&root, { { 1, 5 }, { 3, argc } }, n);
	int kept = guilty(n);
	std::printf("%d %d\n", kept, out[17]);
}
