// Small classes of numbers, and members of the loop's own object. The comments are as in scratch.c, and hold
// under -reassociate. All sums are of whole numbers, so that any order gives the same.
#include <cmath>
#include <cstdio>
#include <vector>

#define KERNEL __attribute__((noinline))

struct Vec {
	double x, y;
	Vec() : x(0), y(0)
	{
	}
	Vec(double a, double b) : x(a), y(b)
	{
	}
	Vec &operator+=(const Vec &other)
	{
		x += other.x;
		y += other.y;
		return *this;
	}
	void add_scaled(const Vec &other)
	{
		y += other.y * mass();
	}
	double mass() const
	{
		return 1 + (x > 0);
	}
};

struct Ended {
	double x;
	explicit Ended(double a) : x(a)
	{
	}
	~Ended()
	{
	}
};

static Ended twice(const Ended &value)
{
	return Ended(2 * value.x);
}

static void take(double *sum, const Vec &term)
{
	sum[0] -= term.x;
	sum[1] -= term.y;
}

struct Body {
	int id;
	Vec force;
	double spare[2];
};

struct Store {
	std::vector<double> line;
};

struct World : Store {
	int n;
	std::vector<Body> bodies;
	std::vector<double> out;

	KERNEL void pairs()
	{
		for (int i = 0; i < n; i++) //= merged sums for bodies
			for (int j = i + 1; j < n; j++) {
				Vec pull(bodies[j].id - i, j % 3);
				bodies[i].force += pull;
				bodies[j].force += Vec(-pull.x, 1);
				take(bodies[j].spare, pull);
			}
	}

	KERNEL void reading_what_it_folds_into()
	{
		for (int i = 0; i < n; i++) //= dependent
			bodies[i % 2].force += Vec(bodies[1].force.x > 0, 1);
	}

	KERNEL void reading_another_field()
	{
		for (int i = 0; i < n; i++) //= atomic folds
			bodies[i % 2].force.add_scaled(Vec(1, i));
	}

	KERNEL double total()
	{
		Vec sum;
		for (int i = 0; i < n; i++) //= merged sums for sum.x
			sum += Vec(std::floor(std::sqrt(i)), bodies[i].id);
		return sum.x + sum.y;
	}

	KERNEL void with_outer_value()
	{
		Vec step;
		for (int i = 0; i < n; i++) { //= plain
			step = Vec(i % 3 - 1, i);
			out[i] = twice(Ended(step.x)).x + step.mass();
		}
	}

	KERNEL void with_member_scratch()
	{
		for (int i = 0; i < n; i++) { //= plain
			for (int j = 0; j < n; j++)
				line[j] = i * j % 7;
			for (int j = 0; j < n; j++)
				out[i] += line[j] * line[n - 1 - j];
		}
	}

	KERNEL void through_this()
	{
		for (int i = 0; i < n; i++) { //= dependent
			for (int j = 0; j < n; j++)
				this->line[j] = (i + j) % 5;
			for (int j = 0; j < n; j++)
				out[i] += line[j] * line[n - 1 - j];
		}
	}
};

int main(int argc, char **)
{
	World world;
	world.n = 199 + argc;
	world.bodies.resize(world.n);
	world.out.resize(world.n);
	world.line.resize(world.n + 1, 7);
	for (int i = 0; i < world.n; i++)
		world.bodies[i].id = i * i % 11;
	world.pairs();
	world.reading_what_it_folds_into();
	world.reading_another_field();
	world.with_outer_value();
	world.through_this();
	world.with_member_scratch();
	std::printf("%a %a\n", world.total(), world.line[world.n]);
	for (int i = 0; i < world.n; i++)
		std::printf("%a %a %a %a %a\n", world.bodies[i].force.x, world.bodies[i].force.y,
		            world.bodies[i].spare[1], world.out[i], world.line[i]);
}
