// C++: containers, references, members, templates and lambdas.
// clang-format off
#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <vector>

struct Vec {
	double x = 0, y = 0;
	Vec() = default;
	Vec(double x, double y) : x(x), y(y)
	{
	}
	Vec operator+(const Vec &other) const
	{
		return Vec(x + other.x, y + other.y);
	}
	void scale(double by)
	{
		x *= by;
	}
};

struct Noisy {
	~Noisy();
};

double containers(int n)
{
	std::vector<double> v(n), w(n);
	std::vector<std::vector<int>> rows(n);
	std::vector<bool> flags(n);
	std::array<int, 8> bins{};
	std::map<int, int> counts;
	std::list<int> chain;
	std::vector<Vec> points(n);
	std::vector<std::complex<double>> waves(n);
	auto block = std::make_unique<int[]>(n);
	double s = 0;
	for (size_t i = 0; i < v.size(); ++i) //= v*=disjoint
		v[i] = std::sqrt(w.at(i)) + std::abs(w.front());
	for (int i = 1; i < n; i++) //= v*=shifted(flow,1)
		v.at(i) = v[i - 1];
	for (int i = 0; i < n; i++) //= rows*=disjoint
		for (size_t j = 1; j < rows[i].size(); j++)
			rows[i][j] += rows[i][j - 1];
	for (int i = 0; i < n; i++) //= rows*=disjoint
		rows[i].push_back(i);
	for (int i = 0; i < n; i++) //= v*=obscure
		v.push_back(i);
	for (size_t i = 0; i < v.size(); i++) //= v*=carried obstacle: its bound or step may change
		v.pop_back();
	for (int i = 0; i < n; i++) //= flags*=obscure
		flags[i] = true;
	for (int i = 0; i < n; i++) //= v*=disjoint
		v[i] = flags[i];
	for (int i = 0; i < n; i++) //= counts*=obscure
		counts[i]++;
	for (int i = 0; i < n; i++) //= bins[]=shifted(output,8)
		bins[i % 8] = i;
	for (int i = 0; i < n; i++) //= bins*=reduction(+)
		bins[i % 8]++;
	for (int i = 0; i < n; i++) //= s=reduction(max)
		s = std::max(s, v[i]);
	for (double &x : v) //= v*=disjoint
		x *= 2;
	for (double &x : v) //= v*=shifted(flow,1)
		x += v[0];
	for (auto x : v) //= s=reduction(+)
		s += x;
	for (auto &row : rows)     //= rows*=disjoint
		for (int &x : row) //= row*=disjoint
			x = 0;
	for (int &x : chain) //= chain*=disjoint obstacle: its range is not known to have random-access
		x = 0;
	for (auto it = v.begin(); it != v.end(); ++it) //= it*=disjoint
		*it = 0;
	for (int i = 0; i < n; i++) { //= points*=disjoint
		Vec &p = points[i];
		p = p + Vec(1, 2);
		p.scale(2);
	}
	for (int i = 0; i < n; i++) //= waves*=disjoint
		waves[i] = waves[i] * waves[i] + 1.0;
	for (int i = 0; i < n; i++) //= block*=disjoint
		block[i] = i;
	for (int i = 0; i < n; i++) { //= v*=disjoint
		std::vector<int> own(n, i);
		std::string text = std::to_string(i);
		own.push_back(text.size());
		std::sort(own.begin(), own.end());
		v[i] = own[0];
	}
	for (int i = 0; i < n; i++) //= v*=disjoint w*=disjoint
		std::swap(v[i], w[i]);
	for (int i = 0; i < n; i++) //= hides
		Noisy noisy;
	for (int i = 0; i < n; i++) //= std::cout*=obscure hides
		std::cout << i;
	for (int i{ 0 }; i < n; i++) //= obstacle: its counter is not initialised with =
		;
	for (int i = 0; i < n; i++) //= obstacle: the throw at line
		if (v[i] < 0)
			throw 1;
	return s;
}

class Matrix
{
	int rows = 0, columns = 0;
	std::vector<double> data;
	double total = 0;

      public:
	double &operator()(int i, int j)
	{
		return data[i * columns + j];
	}
	void clear(double &sum)
	{
		for (int i = 0; i < rows; i++) //= data*=disjoint
			for (int j = 0; j < columns; j++)
				(*this)(i, j) = 0;
		for (double x : data) //= total*=reduction(+)
			total += x;
		for (int i = 0; i < rows; i++) //= sum*=reduction(+:sum)
			sum += i;
	}
};

template <class T> void fill(std::vector<T> &v)
{
	for (size_t i = 0; i < v.size(); i++) //= v*=disjoint
		v[i] = T(i);
}

template <class T> void mark(std::vector<T> &v, int n)
{
	for (int i = 0; i < n; i++) //= v*=obscure
		v[i] = 1;
}

template <class F> void apply(int n, F f)
{
	for (int i = 0; i < n; i++) //= v*=disjoint
		f(i);
}

template <class T> T never_used(T t)
{
	for (int i = 0; i < 9; i++) //= unread: it is in a template
		t++;
	return t;
}

constexpr int triangle(int n)
{
	int s = 0;
	for (int i = 0; i < n; i++) //= s=reduction(+) obstacle: it is in a constexpr function
		s += i;
	return s;
}

void instances(int n)
{
	std::vector<int> v(n);
	std::vector<float> f(n);
	std::vector<bool> flags(n);
	int t = 0, s = 0;
	fill(v), fill(f), mark(v, n), mark(flags, n);
	auto count = [&](int i) { s += i; };
	auto peek = [&] { return t; };
	for (int i = 0; i < n; i++) //= s=reduction(+),bypassed
		count(i);
	for (int i = 0; i < n; i++) { //= t=private,later,bypassed v*=disjoint
		t = i;
		v[i] = peek();
	}
	[&](auto by) {
		for (int i = 0; i < n; i++) //= t=private,later v*=disjoint
			t = i, v[i] = t * by;
	}(2);
	apply(n, [&](int i) { v[i] = 0; });
}

int made;
struct Numbered {
	int id = made++;
};
struct Counted {
	Counted() = default;
	Counted(const Counted &);
};
struct Holder {
	Counted part;
};

void unseen(int n, int t, int k, const Holder &holder, std::vector<int> &v)
{
	for (int i = 0; i < n; i++) //= made=reduction(+),bypassed hides
		Numbered one;
	for (int i = 0; i < n; i++) //= hides
		Holder copy = holder;
	for (int i = 0; i < n; i++) //= v*=obscure
		auto taken = std::move(v);
	for (int i = 0; i < n; i++) //= t*=obscure t=obscure,reachable k=obscure,reachable aliases
		(i % 2 ? t : k) = i;
}

void unshown(int n, int k)
{
	for (int i = 0; i < n; i++) //= unread: libclang does not show the statement
		switch (k++; i) {
		}
}
