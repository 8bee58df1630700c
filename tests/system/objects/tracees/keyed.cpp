// Strings, maps and hash tables, and what only a method can name.
#include <cstdio>
#include <map>
#include <string>
#include <unordered_set>
#include <vector>

struct Solver {
	int *trail;
	__attribute__((noinline)) void prepare(int count)
	{
		trail = new int[count]; // expect Solver::trail length=30 writes=30
		for (int at = 0; at < count; at++)
			((volatile int *)trail)[at] = at;
	}
};

/** Nothing but `this` leads to it. */
__attribute__((noinline)) static void solve(long address, int count)
{
	((Solver *)address)->prepare(count);
}

int main(int argc, char **)
{
	int n = 29 + argc;
	std::map<int, int> ordered;   // expect ordered kind=tree length=30 phase=read-forward
	std::unordered_set<int> seen; // expect seen kind=hash-table
	std::string text;             // expect text kind=string element_size=1
	std::vector<int *> rows(2);
	for (int at = 0; at < n; at++) {
		ordered[at * 7 % n] = at;
		seen.insert(at);
		text += "abc";
	}
	for (int at = 0; at <= argc; at++) {
		rows[at] = new int[n]; // expect rows[] instances=2 writes=2
		*(volatile int *)rows[at] = at;
	}
	long sum = 0, room[1];
	for (const auto &entry : ordered)
		sum += entry.second;
	solve((long)room, n);
	std::printf("%ld %zu %c %d\n", sum, seen.count(argc), text[n], *rows[argc]);
}
