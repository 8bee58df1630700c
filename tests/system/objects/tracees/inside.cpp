// Each way into and out of `wanted`, with the same helpers called from outside it before and after.
#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <list>
#include <vector>

#define APART __attribute__((noinline))
int plain[8], tail[8], called_back[8], pointed[8], deep[8], jumped[8], handled[8], copied[8];
std::jmp_buf place;

APART void fill(int *array)
{
	for (volatile int at = 0; at < 8; at = at + 1)
		array[at] = at;
}

static int by_value(const void *a, const void *b)
{
	called_back[0] = 1;
	return *(const int *)a - *(const int *)b;
}

static void on_signal(int)
{
	fill(handled);
}

APART void fill_and_jump()
{
	fill(jumped);
	std::longjmp(place, 1);
}

void (*volatile through)(int *) = fill;
volatile size_t bytes = sizeof(copied);
std::vector<int> grown;
std::list<int> linked;

APART void wanted(int way);

APART void go_back_in(int way)
{
	wanted(way);
	fill(deep);
}

APART void wanted(int way)
{
	int pair[2] = { 2, 1 };
	if (way == 0) {
		fill(plain);
		std::memset(copied, 1, bytes);
		through(pointed);
		std::qsort(pair, 2, sizeof(*pair), by_value);
		std::raise(SIGUSR1);
	} else if (way == 1) {
		go_back_in(2);
	} else if (way == 3) {
		fill_and_jump();
	} else if (way == 4) {
		grown.push_back(1);
		linked.push_back(grown[3]);
	}
}

APART void wanted_tail(int *array)
{
	fill(array);
}

APART void outside()
{
	for (int *array : { plain, tail, pointed, deep, jumped, copied })
		fill(array);
	std::raise(SIGUSR1);
	for (int at = 0; at < 5; at++)
		grown.push_back(at), linked.push_back(at);
	grown.erase(grown.begin() + 1);
}

int main()
{
	std::signal(SIGUSR1, on_signal);
	for (int way : { 0, 1, 4, 0 }) {
		outside();
		wanted(way);
		wanted_tail(tail);
	}
	if (!setjmp(place))
		wanted(3);
	outside();
	go_back_in(1);
	return 0;
}
