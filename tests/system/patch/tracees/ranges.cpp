// clang-format off
#include <cstdio>
#include <vector>

template <class T> __attribute__((noinline)) void fill(std::vector<T> &v)
{
	for (size_t i = 0; i < v.size(); i++) //= pragma
		v[i] = i * i % 101;
}

__attribute__((noinline)) long triple(std::vector<long> &v)
{
	long sum = 0;
	for (long &x : v) { //= pragma
		x *= 3;
		sum += x;
	}
	return sum;
}

int main(int argc, char **)
{
	std::vector<long> v(3000 + argc);
	fill(v);
	std::printf("%ld\n", triple(v));
}
