// Marked as rewrites.c is.
#include <cstdio>
#include <cstdlib>
#include <vector>

using Matrix = std::vector<std::vector<double>>;

template <typename T> void scale(T *cells, int n)
{
	for (int j = 0; j < n; ++j) //= interchange
		for (int i = 0; i < n; ++i)
			cells[i * n + j] = cells[i * n + j] * 3 + j;
}

void multiply(Matrix &c, const Matrix &a, const Matrix &b)
{
	for (size_t i = 0; i < a.size(); ++i) //= order k i j
		for (size_t j = 0; j < b[0].size(); ++j)
			for (size_t k = 0; k < a[0].size(); ++k)
				c[i][j] += a[i][k] * b[k][j];
}

int main(int argc, char **argv)
{
	int n = argc > 1 ? std::atoi(argv[1]) : 7;
	Matrix a(n, std::vector<double>(n, 0.3)), b = a, c = a;
	std::vector<int> whole(n * n + 1, 2);
	std::vector<float> real(n * n + 1, 0.7F);
	for (int i = 0; i < n * n; i++)
		a[i / n][i % n] = i / 7., b[i % n][i / n] = i / 3.;
	multiply(c, a, b);
	scale(whole.data(), n);
	scale(real.data(), n);
	for (auto &row : c) //= interchange: it runs over a range
		for (double &cell : row)
			cell /= 3;
	for (int i = 0; i < n * n; i++)
		std::printf("%a %d %a\n", c[i / n][i % n], whole[i], real[i]);
}
