// As hidden.c, with the standard library.
#include <algorithm>
#include <array>
#include <cstdio>
#include <vector>

#define KERNEL __attribute__((noinline))
using Numbers = std::vector<int>;

struct Counter {
	int count = 0;
	int operator()()
	{
		return count++;
	}
};

struct Visit {
	int &visits;
	explicit Visit(int &all) : visits(all)
	{
	}
	~Visit()
	{
		visits++;
	}
};

KERNEL void objects(Numbers &a, Numbers &b, int n)
{
	int visits = 0, x = 1, y = 2;
	std::array<int, 3> counts{};
	Numbers stack(a);
	for (int i = 0; i < n; i++) { // expect unsafe
		Visit visit(visits);
		b[i] += visits;
	}
	for (int i = 0; i < n; i++) { // expect unsafe
		b[i] += stack.back();
		stack.pop_back();
	}
	for (int i = 0; i < n; i++) { // expect unsafe
		std::swap(x, y);
		b[i] += x;
	}
	for (int i = 0; i < n; i++) // expect unsafe
		std::swap(x, a[i]);
	for (int i = 0; i < n; i++) // expect unsafe
		b[i] += counts.back()++;
	for (int i = 0; i < n; i++) // expect parallel
		std::swap(a[i], b[i]);
	for (auto at = a.begin() + 1; at != a.end(); ++at) // expect unsafe
		*at = *std::prev(at);
}

KERNEL int algorithms(Numbers &a, Numbers &b, int n)
{
	int next = n, sum = 0;
	auto numbered = [&](int item) { return item + next++; };
	auto scaled = [&](int item) { return item % n; };
	auto stepped = [](int item) { return item + 1; };
	std::generate(a.begin(), a.end(), Counter());                    // expect unsafe
	std::transform(a.begin(), a.end(), b.begin(), numbered);         // expect unsafe
	std::for_each(b.begin(), b.end(), [&](int &e) { e += next++; }); // expect unsafe
	std::transform(b.begin(), b.end(), b.begin(), scaled);           // expect parallel
	std::for_each(b.begin(), b.end(), [&](int e) { sum += e; });     // expect reduction
	std::transform(a.begin(), a.end() - 1, a.begin() + 1, stepped);  // expect unsafe
	return sum;
}

KERNEL void on_one_line(Numbers &a)
{
	// clang-format off
	for (int &item : a) item *= 3; // expect parallel
	for (auto at = a.begin(); at != a.end(); ++at) *at += 1; // expect parallel
	// clang-format on
}

int main(int argc, char **)
{
	int n = 199 + argc;
	Numbers a(n, 2), b(n, 3);
	objects(a, b, n);
	int sum = algorithms(a, b, n);
	on_one_line(a);
	std::printf("%d %d %d\n", sum, a[99], b[99]);
}
