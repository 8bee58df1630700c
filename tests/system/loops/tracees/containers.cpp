// The loops of C++, which at -O0 go through calls for all that they do.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <list>
#include <map>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

#define KERNEL __attribute__((noinline))

struct Body {
	double place, speed;
	void move(double time)
	{
		place += speed * time;
	}
};

KERNEL double over_vectors(std::vector<double> &values, std::vector<Body> &bodies)
{
	double sum = 0, most = 0;
	for (size_t i = 0; i < values.size(); i++) // expect parallel pragma=parallel_for iterations=150
		values[i] = double(i % 11);
	for (auto &value : values) // expect parallel pragma=parallel_for iterations=150
		value += 1;
	for (double value : values) // expect reduction pragma=reduction(+:sum)
		sum += value;
	for (auto at = values.begin(); at != values.end(); ++at) // expect reduction pragma=(max:most)
		most = std::max(most, std::abs(*at));
	for (auto &body : bodies) // expect parallel
		body.move(0.5);
	for (size_t i = 1; i < values.size(); i++) // expect dependent flow=@1
		values[i] += values[i - 1];
	for (size_t i = 0; i < values.size(); i++) { // expect parallel
		std::vector<int> own(i % 5 + 1, 2);
		std::string name = std::to_string(i) + " is too long to be kept in place";
		values[i] += double(own.back() + name.size());
	}
	return sum + most;
}

KERNEL size_t over_others(const std::vector<double> &values)
{
	std::vector<double> kept;
	std::list<int> chain(20, 1);
	std::map<int, int> counts;
	std::vector<bool> flags(values.size());
	for (double value : values) // expect dependent
		kept.push_back(value);
	for (double value : values) // expect dependent
		counts[int(value) % 9]++;
	for (size_t i = 0; i < values.size(); i++) // expect dependent
		flags[i] = values[i] > 100;
	for (int &link : chain) // expect dependent
		link *= 2;
	return kept.size() + counts.size() + flags[80] + chain.back();
}

KERNEL double by_algorithms(std::vector<double> &values)
{
	std::vector<double> large;
	auto half = [](double value) { return value / 2; };
	auto is_large = [](double value) { return value > 50; };
	auto first = values.begin(), end = values.end();
	std::transform(first, end, first, half); // expect parallel why_no_pragma=std::transform
	std::copy_if(first, end, std::back_inserter(large), is_large); // expect dependent
	return std::accumulate(large.begin(), large.end(), 0.0);       // expect reduction
}

KERNEL int checked(int number)
{
	if (number == 7)
		throw std::range_error("seven");
	return number;
}

KERNEL int with_exceptions(int n)
{
	int sum = 0;
	for (int i = 0; i < n; i++) { // expect dependent|unknown
		try {
			sum += checked(i);
		} catch (const std::range_error &) {
			sum *= 2;
		}
	}
	return sum;
}

int main(int argc, char **)
{
	std::vector<double> values(149 + argc);
	std::vector<Body> bodies(40 + argc, Body{ 1, 2 });
	std::printf("%g\n", over_vectors(values, bodies));
	std::printf("%g\n", by_algorithms(values));
	std::printf("%zu %d %g\n", over_others(values), with_exceptions(10 + argc), bodies[3].place);
}
