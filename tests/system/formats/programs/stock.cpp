// Arrays of each storage, and each kind of list.
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <deque>
#include <list>
#include <vector>

int prices[4][16];
thread_local short seen[8];

int main()
{
	char label[32];
	std::vector<int> orders;
	std::deque<int> queue;
	std::list<int> returns;
	for (int column = 0; column < 16; column++)
		for (int row = 0; row < 4; row++)
			prices[row][column] = row * column;
	memset(label, 0, sizeof(label));
	for (int at = 0; at < 12; at++) {
		orders.push_back(at * 7 % 12);
		queue.push_front(at);
		returns.push_back(at);
		seen[at % 8] = 1;
	}
	std::sort(orders.begin(), orders.end());
	queue.pop_back();
	returns.reverse();
	returns.clear();
	printf("%d %d %d %d\n", orders[3], queue[0], prices[3][5], label[1]);
	return 3;
}
