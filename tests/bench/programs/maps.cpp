// An index from words to the documents that hold them: strings, a hash table of vectors, and a tree.
#include <cstdio>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

int main()
{
	enum { DOCUMENTS = 12000, WORDS = 200, VOCABULARY = 30000 };
	std::unordered_map<std::string, std::vector<int>> index;
	unsigned state = 1;
	for (int document = 0; document < DOCUMENTS; document++)
		for (int word = 0; word < WORDS; word++) {
			state = state * 1664525 + 1013904223;
			index["w" + std::to_string((state >> 8) % VOCABULARY)].push_back(document);
		}
	std::map<size_t, long> by_length;
	for (const auto &entry : index)
		for (int document : entry.second)
			by_length[entry.second.size()] += document;
	std::printf("%zu %ld\n", by_length.size(), by_length.begin()->second);
}
