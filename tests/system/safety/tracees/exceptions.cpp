// Exceptions are thrown, kept and rethrown, and backtraces show the program's own frames.
#include <exception>
#include <execinfo.h>
#include <stdexcept>
#include <vector>

#include "repeat.h"

static int destroyed;

struct counted {
	~counted()
	{
		destroyed++;
	}
};

__attribute__((noinline)) static void descend(int depth)
{
	counted guard;
	std::vector<int> items(8, depth);
	void *frames[2];
	CHECK(backtrace(frames, 2) == 2 && frames[1] == __builtin_return_address(0));
	try {
		for (size_t at = 0; !depth; at++)
			items.at(at)++;
		descend(depth - 1);
	} catch (...) {
		CHECK(items[7] == (depth ? depth : 1));
		throw;
	}
}

static void round_of_exceptions()
{
	std::exception_ptr kept;
	destroyed = 0;
	try {
		descend(3);
	} catch (const std::logic_error &) {
		kept = std::current_exception();
	}
	try {
		std::rethrow_exception(kept);
	} catch (const std::out_of_range &) {
		CHECK(destroyed == 4);
	}
}

int main(int, char **argv)
{
	repeat(argv[1], round_of_exceptions);
}
