// Calls that allocate in every way, and free what others have allocated.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

enum { PARTS = 8 };

struct Part {
	std::map<int, std::string> names;
	std::vector<double> values;
	int *grown;
	long *zeros;
	void *aligned;
};

__attribute__((noinline)) static Part *build(int number, char *gift)
{
	Part *part = new Part();
	for (int at = 0; at < 9000; at++) {
		std::string name(20 + at % 30, char(gift[0] + at % 7));
		part->names[at * number % 500] = name;
		part->values.push_back(at * 0.5 + number);
	}
	free(gift);
	for (int count = 1; count < 100000; count *= 3) { // to beyond where blocks are mapped
		part->grown = static_cast<int *>(realloc(part->grown, 2 * count * sizeof(int)));
		for (int at = count / 3; at < count; at++)
			part->grown[at] = at ^ number;
	}
	part->zeros = static_cast<long *>(calloc(40000, sizeof(long)));
	part->zeros[number] = 1;
	if (posix_memalign(&part->aligned, 256, 64) != 0)
		abort();
	*static_cast<int *>(part->aligned) = number;
	return part;
}

__attribute__((noinline)) static long consume(Part *part)
{
	long sum = *static_cast<int *>(part->aligned);
	part->grown = static_cast<int *>(realloc(part->grown, 900000));
	for (int at = 0; at < 59049; at++)
		sum += part->grown[at] + part->zeros[at % 40000];
	for (const auto &entry : part->names)
		sum += entry.first * entry.second.back();
	sum += static_cast<long>(part->values.back());
	free(part->grown);
	free(part->zeros);
	free(part->aligned);
	delete part;
	return sum;
}

int main()
{
	Part *parts[PARTS];
	for (int at = 0; at < PARTS; at++) { // building
		char *gift = static_cast<char *>(malloc(100));
		gift[0] = char('a' + at);
		parts[at] = build(at + 1, gift);
	}
	for (int at = PARTS; at-- > 0;) {
		printf("%s %d", parts[at]->names.begin()->second.c_str(), parts[at]->grown[777]);
		printf(" %ld\n", consume(parts[at]));
	}
	return 0;
}
