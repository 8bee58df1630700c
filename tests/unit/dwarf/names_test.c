// The spelling of names and paths, and which files are the system's.
#include "dwarf/elf/names.h"
#include "dwarf/info/source_file.h"
#include "tests/unit/dwarf/fixture.h"

static void check_all(char *(*convert)(const char *), const char *const pairs[][2], size_t count)
{
	for (size_t i = 0; i < count; i++) {
		char *converted = required(convert(pairs[i][0]));
		assert_string_equal(converted, pairs[i][1]);
		free(converted);
	}
}

static void tidies_names(void **state)
{
	(void)state;
	static const char *const pairs[][2] = {
		{ "long unsigned int", "unsigned long" },
		{ "std::array<short int, 8UL>", "std::array<short, 8>" },
		{ "std::__cxx11::list<char const*, std::allocator<char const*> >",
		  "std::list<const char *>" },
		{ "std::set<int, std::greater<int>, std::allocator<int> >",
		  "std::set<int, std::greater<int>>" },
		{ "std::set<int, std::less<void>, std::allocator<int> >", "std::set<int, std::less<void>>" },
		{ "std::vector<int, pool<int> >", "std::vector<int, pool<int>>" },
		{ "mine<int, std::allocator<int> >", "mine<int, std::allocator<int>>" },
		{ "std::stack<int, std::deque<int, std::allocator<int> > >", "std::stack<int>" },
		{ "std::function<void(int, long int)>", "std::function<void(int, long)>" },
		{ "operator<< <std::char_traits<char> >", "operator<< <std::char_traits<char>>" },
		{ "operator->", "operator->" },
		{ "empty<>", "empty<>" },
		{ "cut<short", "cut<short>" },
	};
	check_all(name_tidy, pairs, ARRAY_LENGTH(pairs));
}

static void demangles_without_parameters(void **state)
{
	(void)state;
	static const char *const pairs[][2] = {
		{ "_Znwm", "operator new" },
		{ "_ZdaPv", "operator delete[]" },
		{ "_ZNK4shop5Shelf5totalEi.cold", "shop::Shelf::total" },
		{ "_ZNSt6vectorIiSaIiEEixEm", "std::vector<int>::operator[]" },
		{ "_ZN4shop5twiceIiEET_S1_", "shop::twice<int>" },
		{ "_ZN12_GLOBAL__N_14nameB5cxx11Ev", "name" },
		{ "_ZZ4mainENKUliE_clEi", "main::{lambda(int)#1}::operator()" },
		{ "_ZStltIiEbRKT_S2_", "std::operator< <int>" },
		{ "_ZTVSt6vectorIiSaIiEE", "vtable for std::vector<int>" },
	};
	check_all(name_demangle, pairs, ARRAY_LENGTH(pairs));
	assert_null(name_demangle("i"));
	assert_null(name_demangle("_Z"));
}

static void matches_whole_components(void **state)
{
	(void)state;
	assert_true(source_name_matches("sort", "sort"));
	assert_true(source_name_matches("a::box<b::item>::sort<int>", "sort"));
	assert_true(source_name_matches("a::box<b::item>::sort<int>", "box::sort<int>"));
	assert_true(source_name_matches("a::box<int>::operator<", "box::operator<"));
	assert_true(source_name_matches("sort", "::sort"));
	assert_false(source_name_matches("a::sort", "::sort"));
	assert_false(source_name_matches("resort", "sort"));
	assert_false(source_name_matches("sorted", "sort"));
	assert_false(source_name_matches("sort", "sorted"));
	assert_false(source_name_matches("sort::inner", "sort"));
	assert_false(source_name_matches("box<b::item>", "item"));
	assert_false(source_name_matches("sort<int>", "sort<long>"));
}

static void normalises_paths(void **state)
{
	(void)state;
	static const char *const pairs[][2] = {
		{ "/usr/bin/../lib/gcc/x86_64-linux-gnu/12/../../../../include/c++/12/array",
		  "/usr/include/c++/12/array" },
		{ "./a//b/./c.h", "a/b/c.h" },
		{ "../../a/../b.c", "../../b.c" },
		{ "a/../../b.c", "../b.c" },
		{ "/../a", "/a" },
		{ "", "" },
	};
	check_all(path_normalised, pairs, ARRAY_LENGTH(pairs));
}

static void counts_other_libraries_as_the_users_code(void **state)
{
	(void)state;
	static const char *const system[] = {
		"/usr/include/c++/12/bits/stl_vector.h",
		"/usr/include/stdlib.h",
		"/usr/include/x86_64-linux-gnu/bits/string_fortified.h",
		"/usr/include/linux/swab.h",
		"/usr/lib/gcc/x86_64-linux-gnu/12/include/emmintrin.h",
		"/usr/lib/llvm-14/lib/clang/14.0.6/include/emmintrin.h",
		"/opt/gcc-14/include/c++/14/array",
		"/opt/gcc-14/lib/gcc/x86_64-pc-linux-gnu/14/include/xmmintrin.h",
		"/rustc/0123/library/core/src/ptr/mod.rs",
		"<built-in>",
	};
	static const char *const users[] = {
		"/usr/include/stb/stb_image.h",
		"/usr/include/eigen3/Eigen/src/Core/Matrix.h",
		"/usr/include/x86_64-linux-gnu/openssl/opensslconf.h",
		"/usr/include/uthash.h",
		"/usr/local/include/json.hpp",
		"/home/user/project/include/sys/queue.h",
		"a.c",
	};
	for (size_t i = 0; i < ARRAY_LENGTH(system); i++)
		assert_true(path_is_system(system[i]));
	for (size_t i = 0; i < ARRAY_LENGTH(users); i++)
		assert_false(path_is_system(users[i]));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(tidies_names),
		cmocka_unit_test(demangles_without_parameters),
		cmocka_unit_test(matches_whole_components),
		cmocka_unit_test(normalises_paths),
		cmocka_unit_test(counts_other_libraries_as_the_users_code),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
