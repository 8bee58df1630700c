// A member function and a template, over the standard library's containers and streams.
#include <chrono>
#include <cmath>
#include <iostream>
#include <utility>
#include <vector>

namespace model
{
struct Grid {
	std::vector<std::vector<double>> rows{ 8, std::vector<double>(100, 1.0) };

	__attribute__((noinline)) void relax(size_t row)
	{
		for (double &x : rows.at(row))
			for (int k = 0; k < 300; k++)
				x = std::sqrt(x * x + static_cast<double>(row));
	}
};

template <typename T, int Rounds>
__attribute__((noinline)) std::pair<T, size_t> norm(const std::vector<T> &row)
{
	T sum = 0;
	for (int k = 0; k < Rounds; k++)
		sum = std::sqrt(sum + row[k % row.size()]);
	return { sum, row.size() };
}
} // namespace model

int main()
{
	auto began = std::chrono::steady_clock::now();
	model::Grid grid;
	for (size_t row = 0; row < grid.rows.size(); row++)
		grid.relax(row);
	for (const auto &row : grid.rows)
		std::cout << model::norm<double, 20000>(row).first << std::endl;
	std::cerr << (std::chrono::steady_clock::now() - began).count() << " ns\n";
}
