// Code that a loop runs though its text does not name it.
// NOLINTBEGIN
#include <complex>
#include <cstdlib>
#include <functional>
#include <memory>
#include <vector>

static double out[99];
static long ended, made, taken, begun, overridden, pointed, compared, copied;

struct Guard {
	int level;
	~Guard()
	{
		if (level > 50)
			ended++;
	}
};

struct Holder {
	Guard guard;
};

void destructors(int n)
{
	for (int i = 0; i < n; i++) //= ended=reduction(+),bypassed hides
		Guard guard{ i };
	for (int i = 0; i < n; i++) //= out[]=disjoint ended=reduction(+),bypassed hides
		out[i] = Guard{ i }.level;
	for (int i = 0; i < n; i++) //= ended=reduction(+),bypassed hides
		Holder holder{ { i } };
	for (int i = 0; i < n; i++) //= ended=reduction(+),bypassed hides
		delete new Guard{ i };
	for (int i = 0; i < n; i++) //= ended=reduction(+),bypassed hides
		std::vector<Guard> guards(1);
}

struct Numbered {
	long id = made++;
};

struct Pooled {
	static void *operator new(size_t size)
	{
		taken += size;
		return malloc(size);
	}
};

struct Counted {
	Counted() = default;
	Counted(const Counted &)
	{
		copied++;
	}
};

struct Pair {
	int items[2];
	int *begin()
	{
		begun++;
		return items;
	}
	int *end()
	{
		return items + 2;
	}
};

void making(int n, Pooled **pool, Counted counted, int k)
{
	for (int i = 0; i < n; i++) //= out[]=disjoint made=reduction(+),bypassed hides
		out[i] = Numbered().id;
	for (int i = 0; i < n; i++) //= pool*=disjoint taken=reduction(+),bypassed hides
		pool[i] = new Pooled;
	for (int i = 0; i < n; i++) //= begun=reduction(+),bypassed out[]=disjoint
		for (int item : Pair{ { 1, 2 } })
			out[i] = item;
	for (int i = 0; i < n; i++) //= out[]=disjoint copied=reduction(+),bypassed hides
		out[i] = [counted] { return 1; }();
	for (int i = 0; i < n; i++) //= out[]=disjoint k=carried
		out[i] = [j = i > 50 ? k++ : 0] { return j; }();
	for (int i = 0; i < n; i++) //= out[]=disjoint
		out[i] = [j = 2 * i] { return j; }();
}

struct Shape {
	virtual double area() const = 0;
};

struct Square : Shape {
	double area() const override
	{
		return overridden++;
	}
};

static double counting(double x)
{
	return x + pointed++;
}

static double only_called(double x)
{
	return x + made++;
}

static int compare(const void *, const void *)
{
	return compared++;
}

double (*chosen)(double) = counting;

void dispatch(int n, const Shape &shape)
{
	int calls = only_called(0);
	std::function<int(int)> wrapped = [&](int i) { return i + calls++; };
	for (int i = 0; i < n; i++) //= out[]=disjoint overridden=carried,reachable hides
		out[i] = shape.area();
	for (int i = 0; i < n; i++) //= out[]=disjoint pointed=carried,reachable hides
		out[i] = chosen(i);
	for (int i = 0; i < n; i++) //= out[]=disjoint calls=carried,reachable hides
		out[i] = wrapped(i);
	for (int i = 0; i < n; i++) { //= compared=carried,reachable hides
		int row[2] = { i, 1 };
		qsort(row, 2, sizeof(int), compare);
	}
}

struct Point {
	double x;
	Point &operator+=(const Point &other)
	{
		x += other.x;
		return *this;
	}
};

void operators(int n, std::complex<double> z, std::complex<float> w, Point sum)
{
	for (int i = 0; i < n; i++) //= z=reduction(+)
		z += std::polar(1.0, out[i]);
	for (int i = 0; i < n; i++) //= w=reduction(*)
		w = w * std::complex<float>(i, 1);
	for (int i = 0; i < n; i++) //= z=carried
		z = z * z + out[i];
	for (int i = 0; i < n; i++) //= sum.x*=reduction(+)
		sum += Point{ out[i] };
}

struct Place {
	double x, y;
	Place(double x, double y) : x(x), y(y)
	{
	}
	~Place()
	{
	}
	Place twice() const
	{
		return Place(2 * x, 2 * y);
	}
};

void empty_destructor(int n)
{
	for (int i = 0; i < n; i++) //= out[]=disjoint
		out[i] = Place(i, 1).twice().x;
}
// NOLINTEND
