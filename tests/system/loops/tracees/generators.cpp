// As generators.c, with objects, lambdas and the standard library's engines.
#include <cstdio>
#include <random>
#include <vector>

#define KERNEL __attribute__((noinline))

class Dice
{
      public:
	int roll()
	{
		state = state * 1664525U + 1013904223U;
		return (int)(state >> 16) % 6;
	}

	KERNEL void fill(std::vector<double> &into)
	{
		for (size_t i = 0; i < into.size(); i++) // expect dependent
			into[i] += roll();
	}

      private:
	unsigned state = 1;
};

KERNEL void objects(std::vector<double> &items, Dice &given, size_t n)
{
	Dice own;
	for (size_t i = 0; i < n; i++) // expect dependent
		items[i] += own.roll();
	for (size_t i = 0; i < n; i++) // expect dependent
		items[i] += given.roll();
	for (double &item : items) // expect dependent
		item += given.roll();
}

KERNEL void lambdas(std::vector<double> &items, size_t n)
{
	unsigned seed = n;
	auto by_reference = [&] { return seed = seed * 69069 + 1; };
	auto by_copy = [seed]() mutable { return seed = seed * 69069 + 1; };
	for (size_t i = 0; i < n; i++) // expect dependent
		items[i] += by_reference();
	for (size_t i = 0; i < n; i++) // expect dependent
		items[i] += by_copy();
}

KERNEL double engines(std::vector<double> &items, size_t n)
{
	std::minstd_rand small(n);
	std::mt19937 large(n);
	std::uniform_real_distribution<double> uniform;
	double sum = 0;
	for (size_t i = 0; i < n; i++) // expect dependent
		items[i] += (double)small();
	for (size_t i = 0; i < n; i++) // expect unsafe
		sum += uniform(small);
	for (size_t i = 0; i < n; i++) // expect dependent
		items[i] += (double)large();
	return sum;
}

int main(int argc, char **)
{
	std::vector<double> items(199 + argc);
	Dice dice;
	dice.fill(items);
	objects(items, dice, items.size());
	lambdas(items, items.size());
	double sum = engines(items, items.size());
	std::printf("%g %g\n", sum, items[99]);
}
