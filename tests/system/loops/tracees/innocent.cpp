// What only looks like a dependence in the machine code.
// clang-format off
#include <cmath>
#include <cstdio>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#define APART __attribute__((noinline))

int out[300], in[301];
double reals[300];

static int weight(int k)
{
	static const std::vector<int> table(64, 3);
	static const std::map<int, std::string> names = { { 1, "one" }, { 2, "two" } };
	static const double root = std::sqrt(in[300] + 2.0);
	return table[k & 63] * k + (int)names.count(k) + (int)root;
}

static int first_seen(int k)
{
	static const int first = k;
	return first;
}

static int next_number()
{
	static std::vector<int> numbers(4, 1);
	return numbers[0]++;
}

APART void static_locals(int n)
{
	for (int i = 0; i < n; i++) // lacks carried
		out[i] = weight(i);
	for (int i = 0; i < n; i++) // shows carried.first@.*flow
		out[i] += first_seen(i);
	for (int i = 0; i < n; i++) // shows carried.numbers@.*flow
		out[i] += next_number();
}

APART void streams(int n)
{
	for (int i = 0; i < n; i++) { // lacks carried.*(flow|anti) hidden
		std::ostringstream text;
		text << "item " << i << ' ' << i * 0.5 << std::endl;
		out[i] += (int)text.str().size();
	}
	for (int i = 0; i < n; i++) { // lacks carried.*(flow|anti) hidden
		std::istringstream text(std::to_string(i) + " 2.5");
		text >> out[i] >> reals[i];
	}
	std::ostringstream all;
	for (int i = 0; i < n; i++) // shows carried.*flow
		all << i;
	std::printf("%zu\n", all.str().size());
}

static int median_of(int k)
{
	int window[9];
	for (int j = 0; j < 9; j++)
		window[j] = (k * 7 + j * j * 13) % 31;
	for (int j = 1; j < 9; j++)
		for (int m = j; m > 0 && window[m] < window[m - 1]; m--)
			std::swap(window[m], window[m - 1]);
	return window[4];
}

static int distinct_digits(int k)
{
	int seen[10] = { 0 }, count = 0;
	for (; k; k /= 10)
		seen[k % 10]++;
	for (int digit : seen)
		count += digit > 0;
	return count;
}

APART void local_arrays(int n)
{
	for (int i = 0; i < n; i++) // lacks carried
		out[i] += median_of(i);
	for (int i = 0; i < n; i++) // lacks carried
		out[i] += distinct_digits(i * 977);
	for (int i = 0; i < n; i++) { int parts[40]; for (int j = 0; j < 40; j++) parts[j] = i ^ j; out[i] += parts[in[i] & 31]; } // lacks carried
}

struct node {
	int key;
	node *left, *right;
};

static node nodes[63];

static int size_below(const node *at, int limit)
{
	return at ? (at->key < limit) + size_below(at->left, limit) + size_below(at->right, limit) : 0;
}

static void gather(const node *at, int limit, int *count)
{
	if (!at)
		return;
	*count += at->key < limit;
	gather(at->left, limit, count);
	gather(at->right, limit, count);
}

static int depth_sum(const node *at, int k)
{
	int sum = at->key ^ k;
	for (const node *child : { at->left, at->right })
		if (child)
			sum += depth_sum(child, k);
	return sum;
}

APART void walks(int n)
{
	for (int i = 0; i < n; i++) // lacks carried doubts=[1-9]
		out[i] += size_below(nodes, i);
	for (int i = 0; i < n; i++) { // lacks carried doubts=[1-9]
		int count = 0;
		gather(nodes, i, &count);
		out[i] += count;
	}
	for (int i = 0; i < n; i++) // lacks carried doubts=[1-9]
		out[i] += depth_sum(nodes, i);
}

static int collatz(long k)
{
	int count = 0;
	for (; k > 1; count++)
		k = k % 2 ? 3 * k + 1 : k / 2;
	return count;
}

static bool is_prime(int k)
{
	for (int d = 2; d * d <= k; d++)
		if (k % d == 0)
			return false;
	return k > 1;
}

static int escape_time(double cx, double cy)
{
	double x = 0, y = 0;
	int count = 0;
	while (x * x + y * y < 4 && count < 50) {
		double next = x * x - y * y + cx;
		y = 2 * x * y + cy;
		x = next;
		count++;
	}
	return count;
}

APART void next_heads(int n)
{
	for (int i = 0; i < n; i++) // lacks carried
		out[i] += collatz(i);
	for (int i = 0; i < n; i++) // lacks carried
		out[i] += is_prime(i);
	for (int i = 0; i < 300; i++) // lacks carried
		out[i] += escape_time(i * 0.01 - 2, 0.3);
	for (int i = 0; i < 300; i++) // lacks carried
		reals[i] = std::sin(i * 0.1) * std::exp(i * 0.01);
	for (int i = 0; i < 300; i++) { // lacks carried
		unsigned x = i * 2654435761U + 1;
		while (x % 7)
			x = x * 5 + 1;
		out[i] += (int)x;
	}
}

int main(int argc, char **)
{
	int n = 299 + argc;
	for (int i = 0; i < 63; i++)
		nodes[i] = { i * 37 % 300, i < 31 ? &nodes[2 * i + 1] : nullptr, i < 31 ? &nodes[2 * i + 2] : nullptr };
	in[argc] = 3;
	static_locals(n);
	streams(n);
	local_arrays(n);
	walks(n);
	next_heads(n);
	std::printf("%d %g\n", out[n - 1], reals[n - 1]);
}
