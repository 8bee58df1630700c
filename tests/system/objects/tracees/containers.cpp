// C++: library containers, members, namespaces and exceptions.
#include <array>
#include <memory>
#include <vector>

#include "work.h"

namespace physics
{
std::array<int, 12> forces; // expect physics::forces reads=12 writes=12 length=12 element_size=4
}

std::vector<int> everywhere; // expect everywhere reads=9 kind=vector type=std::vector<int>

class Image
{
      public:
	OPAQUE explicit Image(int n) : count(n), pixels(new int[n])
	{
	}
	OPAQUE ~Image()
	{
		delete[] pixels;
	}
	OPAQUE void paint()
	{
		int palette[4]; // expect palette function=Image::paint instances=2
		fill(palette, unknown(4));
		fill(pixels, count);
	}

      private:
	int count;
	int *pixels;
};

OPAQUE static void vectors()
{
	std::vector<int> sized(unknown(20), 1); // expect sized reads=20 writes=20 length=20
	sum(sized.data(), unknown(20));
	std::vector<int> pushed; // expect pushed element_size=4 instances=1 length=20
	for (int i = 0; i < unknown(20); i++)
		pushed.push_back(i);
	sum(pushed.data(), unknown(20));
	everywhere.resize(unknown(9), 1);
	sum(everywhere.data(), unknown(9));
}

OPAQUE static void owners()
{
	std::unique_ptr<int[]> unique(new int[unknown(15)]); // expect unique reads=15 writes=15 length=15
	int *bare = new int[unknown(16)];                    // expect bare writes=16 length=16
	fill(unique.get(), unknown(15));
	sum(unique.get(), unknown(15));
	fill(bare, unknown(16));
	delete[] bare;
	Image small(unknown(5)); // expect small.pixels writes=5
	Image large(unknown(8)); // expect large.pixels writes=8
	small.paint();
	large.paint();
}

OPAQUE static void on_stack()
{
	std::array<std::array<int, 3>, 2> nested; // expect nested reads=6 writes=6 length=6
	fill(nested[0].data(), unknown(6));
	sum(nested[0].data(), unknown(6));
}

int main()
{
	fill(physics::forces.data(), unknown(12));
	sum(physics::forces.data(), unknown(12));
	vectors();
	owners();
	on_stack();
}
