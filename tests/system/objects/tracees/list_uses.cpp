// Lists as programs use them: locals, members, nested, adapted, spliced, searched and sorted.
#include <algorithm>
#include <list>
#include <queue>
#include <stack>
#include <vector>

#include "work.h"

struct Shop {
	std::vector<int>
		stock; // expect shop->stock kind=vector length=40 instances=1 op=insert:40 phase=insert-back
	std::list<double>
		orders; // expect shop->orders kind=linked-list length=40 op=insert:40 phase=insert-back
};

OPAQUE static void load(Shop *into, int n)
{
	for (int i = 0; i < n; i++) {
		into->stock.push_back(i);
		into->orders.push_back(i);
	}
}

OPAQUE static void nested(int n)
{
	std::vector<std::vector<int>> rows(n); // expect rows[] instances=10 length=3 op=insert:30
	for (int row = 0; row < n; row++)
		for (int k = 0; k < unknown(3); k++)
			rows[row].push_back(k);
	sum(rows[n - 1].data(), 3);
}

OPAQUE static void adapted(int n)
{
	std::queue<int> waiting; // expect waiting kind=deque op=insert:300 op=delete:300 phase=delete-front
	std::stack<int> undone;  // expect undone kind=deque op=insert:300 op=delete:300 phase=delete-back
	for (int i = 0; i < n; i++)
		waiting.push(i);
	for (; !waiting.empty(); waiting.pop())
		undone.push(waiting.front());
	for (; !undone.empty(); undone.pop())
		sink = undone.top();
}

OPAQUE static void spliced(int n)
{
	std::list<int> recent; // expect recent instances=1 length=30 op=insert:35 op=delete:15
	for (int i = 0; i < n; i++)
		recent.push_back(i);
	for (int i = 1; i <= 5; i++)
		recent.splice(recent.begin(), recent, std::next(recent.begin(), 5 * i));
	recent.remove_if([](int value) { return value % 3 == 0; });
	sink = recent.front();
}

OPAQUE static void algorithms(int n)
{
	std::vector<long> keys; // expect keys op=insert:50 op=search:7 op=sort:1 op=reverse:1
	keys.reserve(n);
	for (int i = 0; i < n; i++)
		keys.push_back(i * 7 % n);
	for (int i = 1; i <= unknown(7); i++)
		sink = *std::find(keys.begin(), keys.end(), i);
	std::sort(keys.begin(), keys.end(), [](long a, long b) { return a > b; });
	sink = keys[3];
	std::reverse(keys.begin(), keys.end());
	sink = keys[3];
}

struct Board {
	std::vector<int> cells; // expect board.cells kind=vector phase=read-forward@79
};

OPAQUE static void copied(int n)
{
	Board board;
	board.cells.resize(n);
	Board copy = board;
	sink = copy.cells[unknown(3)];
}

int main()
{
	Shop *shop = new Shop;
	load(shop, unknown(40));
	delete shop;
	nested(unknown(10));
	adapted(unknown(300));
	spliced(unknown(30));
	algorithms(unknown(50));
	copied(unknown(200));
}
