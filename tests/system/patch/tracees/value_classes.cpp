// Small classes as scratch, declared before their loops.
// clang-format off
#include <cstdio>

struct Vec {
	double x, y;
	Vec() : x(0), y(1) {}
	Vec(double x, double y) : x(x), y(y) {}
	Vec(const Vec &other) : x(other.x), y(other.y) {}
	~Vec() {}
	Vec &operator=(const Vec &other)
	{
		x = other.x;
		y = other.y;
		return *this;
	}
	Vec operator+(const Vec &other) const { return Vec(x + other.x, y + other.y); }
};

int copies;
struct Counted {
	double x;
	Counted() : x(0) {}
	Counted(const Counted &other) : x(other.x) { copies++; }
};

Vec in[2000];
double out[2000];

int main(int argc, char **)
{
	int n = 1000 + argc;
	for (int i = 0; i < n + 1; i++)
		in[i] = Vec(i, i % 7);
	Vec scratch, half, last, chain;
	for (int i = 0; i < n; i++) { //= plain
		scratch = in[i] + in[i + 1];
		out[i] = scratch.x * scratch.y;
	}
	half.y = argc + 2;
	for (int i = 0; i < n; i++) { //= plain
		half.x = out[i] / 2;
		out[i] = (half + in[i]).x * half.y;
	}
	for (int i = 0; i < n; i++) { //= plain
		last = in[i] + in[i];
		out[i] += last.y;
	}
	for (int i = 0; i < n; i++) { //= dependent
		out[i] += chain.y;
		chain = in[i] + in[i];
	}
	Counted counted;
	for (int i = 0; i < n; i++) { //= unknown
		counted.x = out[i];
		out[i] = counted.x * counted.x;
	}
	double all = 0;
	for (int i = 0; i < n; i++)
		all = all * 0.999 + out[i];
	std::printf("%a %a %d\n", all, last.x, copies);
}
