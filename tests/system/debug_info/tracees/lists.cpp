#include <cstdio>
#include <vector>

namespace store
{
struct shelf {
	std::vector<int> items;
	long marks[4];
};
shelf top;
} // namespace store

int main(int argc, char **)
{
	for (int i = 0; i < 99 + argc; i++)
		store::top.items.push_back(i);
	store::top.marks[argc] = store::top.items[argc];
	std::printf("%ld\n", store::top.marks[1]);
}
