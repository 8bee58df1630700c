// Marches rays through distance fields: virtual calls, and small objects on the stack and the heap.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>
#include <vector>

struct Point {
	double x, y, z;
};

struct Solid {
	Point centre{};
	virtual ~Solid() = default;
	virtual double distance(const Point &from) const = 0;
};

struct Sphere : Solid {
	double distance(const Point &from) const override
	{
		double x = from.x - centre.x, y = from.y - centre.y, z = from.z - centre.z;
		return std::sqrt(x * x + y * y + z * z) - 0.6;
	}
};

struct Cube : Solid {
	double distance(const Point &from) const override
	{
		return std::max({ std::abs(from.x - centre.x), std::abs(from.y - centre.y),
		                  std::abs(from.z - centre.z) }) -
		       0.5;
	}
};

int main()
{
	enum { SIDE = 500, SOLIDS = 12, STEPS = 24 };
	std::vector<std::unique_ptr<Solid>> solids;
	for (int at = 0; at < SOLIDS; at++) {
		solids.emplace_back(at % 3 ? static_cast<Solid *>(new Sphere) : new Cube);
		solids.back()->centre = { at % 4 * 1.5 - 2, at % 3 - 1.0, 4 + at * 0.25 };
	}
	std::vector<double> depths(SIDE * SIDE);
	for (int row = 0; row < SIDE; row++)
		for (int column = 0; column < SIDE; column++) {
			double depth = 0, nearest = 1;
			for (int step = 0; step < STEPS && nearest > 1e-3; step++) {
				Point at = { depth * (column - SIDE / 2.0) / SIDE,
					     depth * (row - SIDE / 2.0) / SIDE, depth };
				nearest = 1;
				for (const auto &solid : solids)
					nearest = std::min(nearest, solid->distance(at));
				depth += nearest;
			}
			depths[row * SIDE + column] = depth;
		}
	std::printf("%.4f\n", depths[SIDE * SIDE / 2 + SIDE / 3]);
}
