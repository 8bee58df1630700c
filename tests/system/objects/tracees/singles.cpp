// Blocks that are larger than the struct that their pointer names, and arrays that are much like them.
#include <cstdlib>
#include <cstring>
#include <memory>
#include <vector>

#define APART __attribute__((noinline))
volatile long sink;

struct Shape {
	virtual long area() const
	{
		return 0;
	}
};

struct Box : Shape {
	long sides[3] = { 1, 2, 3 };
	APART long area() const override
	{
		return sides[0] * sides[2];
	}
};

APART static void measure(const Shape *shape)
{
	sink = shape->area();
}

struct page {
	long number, uses, flags;
};

APART static void use(page *one, size_t bytes)
{
	std::memset(one, 0, bytes);
	sink = one->uses;
}

std::vector<std::unique_ptr<Shape>> scene; // expect scene[] kind=nodes length=6
Shape *lone;                               // expect lone kind=nodes length=1
Box *boxes;                                // expect boxes kind=array length=3
page *cached;                              // expect cached kind=nodes length=2

struct cell {
	long x, y, z;
} * few, *padded; // expect few kind=array length=3
		  // expect padded kind=array length=22

struct slot {
	long key, value;
};

slot *pair;  // expect pair kind=array length=2
slot *spill; // expect spill kind=nodes length=1
slot *large;

struct event {
	long time;
	union {
		struct page *page;
		struct cell *cell;
	} about;
} latest;

APART static void note(event *into, int count)
{
	cell *moved = (cell *)std::malloc(count * sizeof(cell)); // expect moved kind=array length=4
	into->about.cell = moved;
	use((page *)moved, sizeof(cell));
}

static int by_key(const void *left, const void *right)
{
	return (int)(((const slot *)left)->key - ((const slot *)right)->key);
}

slot table[200];

template <class T> struct Row {
	T *data;
	int size;
	APART void grow(int more)
	{
		data = (T *)std::realloc(data, (size += more) * sizeof(T));
	}
	APART void add(T value)
	{
		grow(1);
		data[size - 1] = value;
	}
};

Row<Row<int>> lists; // expect lists[] kind=growable-array

APART static void fill(Row<Row<int>> *all)
{
	all->grow(100);
	std::memset(all->data, 0, 100 * sizeof(*all->data));
	for (int at = 0; at < 40; at++)
		all->data[50 + at % 4].add(at);
}

int main(int one, char **)
{
	for (int at = 0; at < 6 * one; at++) {
		scene.push_back(std::make_unique<Box>());
		measure(scene.back().get());
	}
	measure(lone = new Box);
	measure((boxes = new Box[3 * one]) + 1);
	for (int at = 0; at < 2 * one; at++)
		use(cached = (page *)std::malloc(104 + 16 * at), 104 + 16 * at);
	use((page *)(few = (cell *)std::malloc(3 * one * sizeof(cell))), sizeof(cell));
	use((page *)(padded = (cell *)std::malloc(20 * one * sizeof(cell) + 63)), sizeof(cell));
	pair = (slot *)std::malloc(2 * one * sizeof(slot) + 8);
	use((page *)pair, 2 * sizeof(slot));
	spill = (slot *)std::malloc(sizeof(slot) + 1024 * one);
	use((page *)spill, 40);
	large = (slot *)std::malloc(sizeof(slot) + 8000 * one);
	use((page *)large, 8016);
	note(&latest, 4 * one);
	fill(&lists);
	std::qsort(table, 200 * one, sizeof(slot), by_key);
}
