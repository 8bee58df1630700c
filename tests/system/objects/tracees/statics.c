// Globals, statics, members and thread-locals.
#include <pthread.h>

#include "work.h"

int grid[4][5];       // expect grid reads=20 writes=20 length=20 type=int[4][5] storage=static
static int hidden[7]; // expect hidden reads=0 writes=7 phase=write-forward
const int primes[4] = { 2, 3, 5, 7 }; // expect primes reads=4 writes=0
int unused[9];                        // expect unused absent
long scalar;                          // expect scalar kind=scalar reads=0 writes=1 type=long
_Thread_local int mine[6];            // expect mine reads=12 writes=18 instances=3 storage=thread-local

struct shop {
	long id;      // expect shop.id kind=scalar reads=0 writes=1
	int stock[8]; // expect shop.stock reads=8 writes=8 length=8
	struct {
		int prices[3]; // expect shop.till.prices reads=0 writes=3
	} till;
} shop;

static int *volatile cursor; // expect &cursor kind=scalar reads=0 writes=1
volatile int ticks;          // expect ticks reads=12 writes=12
struct pair {
	int low, high;
} limits; // expect limits kind=scalar length=1 reads=0 writes=2

struct point {
	int x, y;
} path[10]; // expect path reads=0 writes=20 length=10 element_size=8 phase=write-forward

static inline void count_call(void)
{
	static int calls[2]; // expect calls writes=2 function=count_call
	fill(calls, unknown(2));
}

static void *use_mine(void *unused_argument)
{
	for (int i = unknown(6); i; i--)
		ticks += unknown(1);
	fill(mine, unknown(6));
	sum(mine, unknown(6));
	return unused_argument;
}

int main(void)
{
	fill(grid[0], unknown(20));
	sum(grid[0], unknown(20));
	fill(hidden, unknown(7));
	sum(primes, unknown(4));
	*(volatile long *)&scalar = 1;
	*(volatile long *)&shop.id = 1;
	fill(shop.stock, unknown(8));
	sum(shop.stock, unknown(8));
	fill(shop.till.prices, unknown(3));
	fill(&path[0].x, unknown(20));
	cursor = hidden;
	fill(&limits.low, unknown(1));
	fill(&limits.high, unknown(1));
	count_call();
	for (int i = 0; i < 6; i++)
		((volatile int *)mine)[i] = i;
	for (int i = 0; i < 2; i++) {
		pthread_t thread;
		pthread_create(&thread, NULL, use_mine, NULL);
		pthread_join(thread, NULL);
	}
	return 0;
}
