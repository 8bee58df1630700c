// Random operations on the library's containers. KIND picks one; with WIDE the elements are structs.
#include <deque>
#include <forward_list>
#include <iterator>
#include <list>
#include <vector>

#ifndef KIND
#define KIND 0
#endif
#define EDITS (KIND < 2 ? FRONT | BACK | MIDDLE : FRONT | BACK | MIDDLE | REVERSE | SORT)
#include "random_edits.h"

#ifdef WIDE
struct Item {
	long value, twice, thrice;
	Item(long from) : value(from), twice(2 * from), thrice(3 * from)
	{
	}
	operator long() const
	{
		return value;
	}
};
#else
using Item = long;
#endif

#if KIND == 0
std::vector<Item> items;
#elif KIND == 1
std::deque<Item> items;
#elif KIND == 2
std::list<Item> items;
#else
std::forward_list<Item> items;
#endif

OPAQUE static void add(int index, int length, long value)
{
#if KIND == 3
	(void)length;
	if (index == 0)
		items.push_front(value);
	else
		items.insert_after(std::next(items.begin(), index - 1), value);
#else
	if (index == length)
		items.push_back(value);
#if KIND != 0
	else if (index == 0)
		items.push_front(value);
#endif
	else
		items.insert(std::next(items.begin(), index), value);
#endif
}

OPAQUE static void drop(int index, int length)
{
#if KIND == 3
	(void)length;
	if (index == 0)
		items.pop_front();
	else
		items.erase_after(std::next(items.begin(), index - 1));
#else
	if (index == length - 1)
		items.pop_back();
#if KIND != 0
	else if (index == 0)
		items.pop_front();
#endif
	else
		items.erase(std::next(items.begin(), index));
#endif
}

OPAQUE static long peek(int index)
{
	return *std::next(items.begin(), index);
}

OPAQUE static void reorder(int sorting)
{
#if KIND >= 2
	if (sorting)
		items.sort();
	else
		items.reverse();
#else
	(void)sorting;
#endif
}

int main()
{
	run_edits();
}
