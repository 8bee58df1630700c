// As pipelines.c, for containers and streams.
#include <cstdlib>
#include <iostream>
#include <list>
#include <map>
#include <sstream>
#include <string>
#include <vector>

static int n;

static unsigned work(unsigned x)
{
	for (int r = 0; r < 1000; r++)
		x = x * 1664525u + (x >> 13) + 1;
	return x;
}

//= tasks
static void walks_map(std::map<int, unsigned> &map)
{
	for (auto &entry : map)
		entry.second = work(entry.first);
}

//= tasks
static void walks_list(std::list<unsigned> &list)
{
	for (auto it = list.begin(); it != list.end(); ++it) {
		*it = work(*it);
	}
}

//= region
static void prints(const std::vector<unsigned> &values)
{
	for (unsigned value : values) {
		unsigned x = work(value);
		std::cout << value << ' ' << x << '\n';
	}
}

//= tasks
static void reads_and_appends(std::istream &in, std::vector<unsigned> &out)
{
	std::string line;
	while (std::getline(in, line)) {
		const unsigned x = work(line[0] + line.size());
		out.push_back(x);
	}
}

//= tasks
static void prints_a_list(const std::list<unsigned> &list)
{
	for (const unsigned &value : list)
		std::cout << value << ' ' << work(value) << std::endl;
}

int main(int argc, char **argv)
{
	std::map<int, unsigned> map;
	std::list<unsigned> list;
	std::vector<unsigned> values;
	std::stringstream text;
	n = std::atoi(argv[argc - 1]);
	for (int i = 0; i < n; i++) {
		map[i * 7 % 1009] = 0;
		list.push_back(i);
		text << i * 13 << '\n';
	}
	walks_map(map);
	walks_list(list);
	reads_and_appends(text, values);
	values.insert(values.end(), list.begin(), list.end());
	for (const auto &entry : map)
		values.push_back(entry.second);
	prints(values);
	prints_a_list(list);
}
