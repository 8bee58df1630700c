// Fills its containers, says so, and reads them once for each line of input.
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <list>
#include <sys/prctl.h>
#include <vector>

#include "work.h"

struct Link {
	int value;
	Link *next;
};

std::list<int> history; // expect history kind=linked-list length=30 phase=read-forward
Link *chain;            // expect chain kind=linked-list length=20 reads=40 phase=read-forward
int *block;             // expect block reads=25 writes=0
std::vector<int> kept;  // expect kept kind=vector length=13 reads=12 op=insert:1

std::deque<long> line; // expect line kind=deque length=300 op=delete:100 op=insert:100 phase=delete-front

OPAQUE static void serve(const int *on_stack)
{
	while (std::getchar() == '\n') {
		for (const int &value : history)
			sink = value;
		for (const volatile Link *link = chain; link; link = link->next)
			sink = link->value;
		sum(block, unknown(25));
		sum(kept.data(), unknown(12));
		sum(on_stack, unknown(9));
		kept.push_back(1);
		for (int i = 0; i < unknown(100); i++) {
			sum(on_stack, 0);
			line.pop_front();
		}
		for (int i = 0; i < unknown(100); i++)
			line.push_back(i);
	}
}

int main()
{
	int local[9]; // expect local reads=9 writes=0 length=9
	fill(local, unknown(9));
	block = static_cast<int *>(std::calloc(unknown(25), sizeof(int)));
	kept.reserve(40);
	kept.resize(12);
	line.resize(unknown(300));
	for (int i = 0; i < unknown(30); i++)
		history.push_back(i);
	for (int i = 0; i < unknown(20); i++)
		chain = new Link{ i, chain };
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	std::puts("ready");
	std::fflush(stdout);
	serve(local);
	sink = 0;
	std::_Exit(0);
}
