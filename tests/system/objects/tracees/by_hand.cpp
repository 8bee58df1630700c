// Hand-written sorts of vectors, with records and other variants than by_hand.c has.
#include <cstdlib>
#include <utility>
#include <vector>

#include "work.h"

struct record {
	double key;
	long id, extra;
	bool operator<(const record &other) const
	{
		return key < other.key;
	}
};

template <typename T> OPAQUE static void by_insertion(std::vector<T> &v)
{
	for (size_t i = 1; i < v.size(); i++) {
		T held = v[i];
		size_t j = i;
		while (j && held < v[j - 1]) {
			v[j] = v[j - 1];
			j--;
		}
		v[j] = held;
	}
}

template <typename T> OPAQUE static void by_bubbling(std::vector<T> &v)
{
	for (bool swapped = true; swapped;) {
		swapped = false;
		for (size_t i = 1; i < v.size(); i++) {
			if (v[i] < v[i - 1]) {
				std::swap(v[i], v[i - 1]);
				swapped = true;
			}
		}
	}
}

template <typename T> OPAQUE static void by_selection(std::vector<T> &v)
{
	for (size_t end = v.size() - 1; end; end--) {
		size_t most = 0;
		for (size_t i = 1; i <= end; i++)
			most = v[most] < v[i] ? i : most;
		if (most != end)
			std::swap(v[most], v[end]);
	}
}

// NOLINTBEGIN(misc-no-recursion): as the textbooks have them
template <typename T> OPAQUE static void by_partition(std::vector<T> &v, long low, long high)
{
	if (low >= high)
		return;
	std::swap(v[low], v[low + (high - low) / 2]);
	long last = low;
	for (long i = low + 1; i <= high; i++)
		if (v[i] < v[low])
			std::swap(v[++last], v[i]);
	std::swap(v[low], v[last]);
	by_partition(v, low, last - 1);
	by_partition(v, last + 1, high);
}

template <typename T> OPAQUE static void by_merging(std::vector<T> &v, size_t low, size_t high)
{
	if (high - low < 2)
		return;
	size_t middle = (low + high) / 2;
	by_merging(v, low, middle);
	by_merging(v, middle, high);
	std::vector<T> left(v.begin() + low, v.begin() + middle);
	for (size_t i = 0, j = middle, to = low; i < left.size(); to++)
		v[to] = j < high && v[j] < left[i] ? v[j++] : left[i++];
}
// NOLINTEND(misc-no-recursion)

template <typename T> static void sift_hole(std::vector<T> &v, size_t at, size_t count)
{
	T held = v[at];
	for (size_t child = 2 * at + 1; child < count; at = child, child = 2 * at + 1) {
		child += child + 1 < count && v[child] < v[child + 1];
		if (!(held < v[child]))
			break;
		v[at] = v[child];
	}
	v[at] = held;
}

template <typename T> OPAQUE static void by_heap(std::vector<T> &v)
{
	for (size_t at = v.size() / 2; at--;)
		sift_hole(v, at, v.size());
	for (size_t end = v.size() - 1; end; end--) {
		std::swap(v[0], v[end]);
		sift_hole(v, 0, end);
	}
}

template <typename T> OPAQUE static void reverse(std::vector<T> &v)
{
	for (size_t i = 0; i < v.size() / 2; i++)
		std::swap(v[i], v[v.size() - 1 - i]);
}

#ifdef RECORDS
typedef record item;
#else
typedef double item;
#endif

static inline __attribute__((always_inline)) void grow(std::vector<item> &v)
{
	for (int i = 0; i < unknown(200); i++)
		v.push_back(item{ (double)lrand48() });
}

std::vector<item> insertion; // expect insertion op=sort:1 hint=sort-after-insert
std::vector<item> bubble;    // expect bubble op=sort:1 hint=sort-after-insert no-hint=frequent-long-read
std::vector<item> selection; // expect selection op=sort:1 hint=sort-after-insert no-hint=frequent-search
std::vector<item> quick;     // expect quick op=sort:1 hint=sort-after-insert
std::vector<item> merge;     // expect merge op=sort:1 hint=sort-after-insert
std::vector<item> heap;      // expect heap op=sort:1 hint=sort-after-insert
std::vector<item> reversed;  // expect reversed op=reverse:1 no-hint=sort-after-insert

int main()
{
	grow(insertion);
	by_insertion(insertion);
	grow(bubble);
	by_bubbling(bubble);
	grow(selection);
	by_selection(selection);
	grow(quick);
	by_partition(quick, 0, (long)quick.size() - 1);
	grow(merge);
	by_merging(merge, 0, merge.size());
	grow(heap);
	by_heap(heap);
	grow(reversed);
	reverse(reversed);
	return 0;
}
