#include <errno.h>
#include <inttypes.h>

#include "tests/unit/dwarf/select_fixture.h"

struct selection {
	const char *expression;
	/** For each selector: name, kind, @ and the offset of each load, +offset, size/element size. */
	const char *expected;
};

struct refusal {
	const char *expression, *message, *hint; // parts of them
};

static const struct selection c_selections[] = {
	{ "arr", "arr array +0 40/4" },
	{ "::arr", "arr array +0 40/4" },
	{ " ( arr ) [ 0x2 ] ", "arr[2] scalar +8 4/4" },
	{ "arr[2]@8", "arr[2]@8 array +8 32/4" },
	{ "(*arr@3)", "*arr@3 array +0 12/4" },
	{ "m", "m array +0 120/8" },
	{ "m[1]", "m[1] array +40 40/8" },
	{ "m[1][2]", "m[1][2] scalar +56 8/8" },
	{ "m[1][2]@8", "m[1][2]@8 array +56 64/8" },
	{ "scalar", "scalar scalar +0 4/4" },
	{ "p", "p array @0 +0 0/4" },
	{ "p@1", "p@1 array +0 8/8" },
	{ "*p", "*p scalar @0 +0 4/4" },
	{ "p[2]", "p[2] scalar @0 +8 4/4" },
	{ "* p @ 100", "*p@100 array @0 +0 400/4" },
	{ "(*rows)[1]", "(*rows)[1] scalar @0 +4 4/4" },
	{ "rows[2]", "rows[2] array @0 +40 20/4" },
	{ "raw", "raw array @0 +0 0/1" },
	{ "*raw@16", "*raw@16 array @0 +0 16/1" },
	{ "names", "names array +0 24/8" },
	{ "names[1]", "names[1] array @8 +0 0/1" },
	{ "callback", "callback scalar +0 8/8" },
	{ "origin", "origin scalar +0 8/8" },
	{ "points[2].y", "points[2].y scalar +20 4/4" },
	{ "path", "path array @0 +0 0/8" },
	{ "(*path).y", "path->y scalar @0 +4 4/4" },
	{ "s", "s.items array +8 16/4; s.inner.cells array +26 12/2; s.prices array @40 +0 0/8" },
	{ "*shop", "shop->items array @0 +8 16/4; shop->inner.cells array @0 +26 12/2; shop->prices array @0 "
	           "@40 +0 0/8" },
	{ "shop->inner.cells[1]", "shop->inner.cells[1] array @0 +32 6/2" },
	{ "head->next->at.y", "head->next->at.y scalar @0 @0 +12 4/4" },
	{ "packet->small", "packet->small array @0 +16 2/1" },
	{ "packet->rest", "packet->rest array @0 +48 0/1" },
	{ "packet->rest[99]", "packet->rest[99] scalar @0 +147 1/1" },
	{ "per_thread", "per_thread array +0 28/4" },
	{ "heap", "heap array @0 +0 0/4" },
	{ "main::heap", "heap array @0 +0 0/4" },
	{ "'shapes.c'::main::line", "line array +0 36/4" },
	{ "blocks::arr", "arr array +0 8/4" },
	{ "history", "history array +0 32/4" },
	{ "grid", "grid array +0 0/4" },
	{ "variable_length::line[3]", "line[3] scalar +12 4/4" },
	{ "'second.c'::twin", "twin array +0 12/4" },
	{ "'select_fixtures/shapes.c'::twin", "twin array +0 8/4" },
	{ "in_header", "in_header array +0 24/4; in_header array +0 24/4" },
	{ "'second.c'::in_header", "in_header array +0 24/4" },
	{ "inlined::scratch", "scratch array +0 12/4; scratch array +0 12/4" },
};

static const struct selection cpp_selections[] = {
	{ "v", "v vector @0 +0 0/4" },
	{ "v[3]", "v[3] scalar @0 +12 4/4" },
	{ "nested[1]", "nested[1] vector @0 @24 +0 0/2" },
	{ "bits", "bits array @0 +0 0/8" },
	{ "square", "square array +0 32/4" },
	{ "square[1][3]", "square[1][3] scalar +28 4/4" },
	{ "unique[2]", "unique[2] scalar @0 +16 8/8" },
	{ "shared->inherited", "shared->inherited array @0 +8 8/4" },
	{ "::grid", "grid.inherited array +8 8/4; grid.cells vector @16 +0 0/8; grid.extent array +40 12/4; "
	            "grid.lookup tree +56 48/48" },
	{ "weights", "geo::weights array +0 20/4" },
	{ "astro :: clash", "astro::clash array +0 12/4" },
	{ "Grid::table", "Grid::table array +0 16/4" },
	{ "everywhere", "everywhere array +0 12/4" },
	{ "Grid::fill::buffer", "buffer array +0 24/4" },
	{ "'Grid::fill'::buffer", "buffer array +0 24/4" },
	{ "fill::this->extent", "this->extent array @0 +40 12/4" },
	{ "generic<long>::work[0]@1", "work[0]@1 array +0 8/8" },
	{ "list", "list vector @0 @0 +0 0/4" },
	{ "by_reference::fixed", "fixed array @0 +0 20/4" },
	{ "one", "one scalar @0 +0 4/4" },
};

static const struct refusal c_refusals[] = {
	{ "ar", "no variable is named ar", "arr" },
	{ "hepa", "no variable", "main::heap" },
	{ "blocks::heap", "no variable", "main::heap" },
	{ "::heap", "no global variable", "main::heap" },
	{ "'other.c'::scalar", "in other.c", "scalar" },
	{ "__func__", "no variable", "phtrace vars" },
	{ "twin", "ambiguous", "'second.c'::twin" },
	{ "line", "ambiguous", "main::line, variable_length::line" },
	{ "blocks::tmp", "ambiguous", "'shapes.c:" },
	{ "arr[10]", "no element 10", "0 to 9" },
	{ "m[1][5]", "no element 5", "0 to 4" },
	{ "arr[2]@9", "room for 8", "smaller" },
	{ "p@100", "room for 1", "*p@100" },
	{ "p[0x4000000000000000]", "beyond any address", "smaller" },
	{ "*p@0x4000000000000000", "beyond any address", "smaller" },
	{ "s.itmes", "no member itmes", "nearest members: items" },
	{ "origin.latitude", "no member", "x, y" },
	{ "shop.items", "is a pointer", "shop->items" },
	{ "s->items", "not a pointer", "s.items" },
	{ "points.x", "is an array", "points[0].x" },
	{ "scalar.x", "no members", "scalar" },
	{ "scalar[0]", "not an array", "scalar" },
	{ "*callback", "not an array", "callback" },
	{ "*raw", "no known size", "*raw@" },
	{ "raw[1]", "no known size", "raw" },
	{ "grid[1]", "only at run time", "grid" },
	{ "head->next->next->next->next->next->next->next->next", "more than 8 pointers", "nearer" },
};

static const struct refusal cpp_refusals[] = {
	{ "clash", "ambiguous", "geo::clash, astro::clash" },
	{ "overloaded::data", "ambiguous", "'classes.cpp:" },
	{ "this", "no variable", "" },
	{ "__first", "no variable", "phtrace vars" },
	{ "square[2]", "no element 2", "0 to 1" },
	{ "bits[0]", "not an array", "bits" },
	{ "v.size", "no member size", "-var 'v'" },
};

static void describe(const struct selector *selector, FILE *out)
{
	static const char *const kinds[] = { [OBJECT_ARRAY] = "array",
		                             [OBJECT_SCALAR] = "scalar",
		                             [OBJECT_VECTOR] = "vector",
		                             [OBJECT_TREE] = "tree" };
	fprintf(out, "%s %s", selector->name, kinds[selector->kind]);
	for (size_t i = 0; i < selector->load_count; i++)
		fprintf(out, " @%" PRIu64, selector->load_at[i]);
	fprintf(out, " +%" PRIu64 " %" PRIu64 "/%" PRIu64, selector->offset, selector->size,
	        selector->shape.element_size);
}

static bool selection_holds(struct module *module, const struct selection *selection)
{
	char text[512] = "";
	FILE *out = fmemopen(text, sizeof(text), "w");
	selectors found = must_resolve(module, selection->expression);
	vec_each(selector, &found) {
		fputs(selector == found.items ? "" : "; ", out);
		describe(selector, out);
	}
	fclose(out);
	selectors_free(&found);
	if (strcmp(text, selection->expected) != 0)
		print_error("%s gave: %s\n", selection->expression, text);
	return strcmp(text, selection->expected) == 0;
}

static bool refusal_holds(struct module *module, const struct refusal *refusal)
{
	selectors found = { 0 };
	struct ph_error *err = selector_resolve(refusal->expression, &module, 1, &found);
	bool holds = err && err->hint && !found.count && strstr(err->message, refusal->message) &&
	             strstr(err->hint, refusal->hint) &&
	             (err->os_error == ENOENT) == (strncmp(err->message, "no ", 3) == 0);
	if (!holds)
		print_error("%s gave: %s; %s\n", refusal->expression, err ? err->message : "no error",
		            err && err->hint ? err->hint : "no hint");
	ph_error_free(err);
	selectors_free(&found);
	return holds;
}

static void expressions_select_their_storage(void **state)
{
	(void)state;
	size_t failures = 0;
	for (size_t i = 0; i < ARRAY_LENGTH(c_selections); i++)
		failures += !selection_holds(c_fixture, &c_selections[i]);
	for (size_t i = 0; i < ARRAY_LENGTH(cpp_selections); i++)
		failures += !selection_holds(cpp_fixture, &cpp_selections[i]);
	assert_int_equal(failures, 0);
}

static void refusals_give_advice(void **state)
{
	(void)state;
	size_t failures = 0;
	for (size_t i = 0; i < ARRAY_LENGTH(c_refusals); i++)
		failures += !refusal_holds(c_fixture, &c_refusals[i]);
	for (size_t i = 0; i < ARRAY_LENGTH(cpp_refusals); i++)
		failures += !refusal_holds(cpp_fixture, &cpp_refusals[i]);
	assert_int_equal(failures, 0);
}

static void each_copy_has_its_function(void **state)
{
	(void)state;
	selectors found = must_resolve(c_fixture, "scratch");
	assert_ptr_not_equal(found.items[0].function, found.items[1].function);
	selectors_free(&found);
	found = must_resolve(cpp_fixture, "generic::work");
	assert_int_equal(found.items[0].size + found.items[1].size, 4 * sizeof(char) + 4 * sizeof(long));
	selectors_free(&found);
}

static void only_a_whole_block_has_an_owner(void **state)
{
	(void)state;
	selectors whole = must_resolve(cpp_fixture, "v"), element = must_resolve(cpp_fixture, "v[0]");
	assert_true(whole.items->owner.has_ends);
	assert_null(whole.items->function);
	assert_null(element.items->owner.element);
	selectors_free(&whole);
	selectors_free(&element);
}

static void ranges_have_array_types(void **state)
{
	(void)state;
	static const struct selection types[] = { { "*p@100", "int[100]" },
		                                  { "m[1]@2", "double[2][5]" },
		                                  { "names[0]@2", "char *[2]" },
		                                  { "p", "int *" } };
	for (size_t i = 0; i < ARRAY_LENGTH(types); i++) {
		selectors found = must_resolve(c_fixture, types[i].expression);
		assert_string_equal(found.items->type_name, types[i].expected);
		selectors_free(&found);
	}
}

static void expect_bad_syntax(const char *expression)
{
	struct ph_error *err = selector_check_syntax(expression);
	if (!err || !err->hint)
		fail_msg("\"%s\" was not refused with advice", expression);
	ph_error_free(err);
}

static void bad_syntax_is_refused(void **state)
{
	(void)state;
	static const char *const bad[] = {
		"",      " ",        "1a",     "a b",     "a,b",   "a[",
		"a[]",   "a[-1]",    "a[i]",   "a[1",     "a[09]", "a[1+1]",
		"a.",    "a->",      "a::",    "::",      "a@",    "a@0",
		"a@2@3", "(a@2)[1]", "*(a@2)", "(a@2)@2", "(a",    "a)",
		"&&a",   "'a.c",     "''::a",  "'a.c'::", "a<b",   "a[99999999999999999999]"
	};
	for (size_t i = 0; i < ARRAY_LENGTH(bad); i++)
		expect_bad_syntax(bad[i]);
	static char deep[100000];
	memset(deep, '(', sizeof(deep) - 1);
	expect_bad_syntax(deep);
}

static void random_expressions_do_no_harm(void **state)
{
	(void)state;
	static const char *const tokens[] = { "s",  "shop", "m",       "p",   "head", "next", "items", "main",
		                              "*",  "(",    ")",       "[1]", "[",    "@2",   ".",     "->",
		                              "::", "'",    "'a.c:1'", "<",   ">",    " " };
	unsigned seed = 1;
	for (int i = 0; i < 5000; i++) {
		char text[128] = "", *end = text;
		for (int left = rand_r(&seed) % 6; left >= 0; left--)
			end = stpcpy(end, tokens[rand_r(&seed) % ARRAY_LENGTH(tokens)]);
		selectors found = { 0 };
		struct ph_error *err = selector_resolve(text, &c_fixture, 1, &found);
		assert_true(!err != !found.count);
		ph_error_free(err);
		selectors_free(&found);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(expressions_select_their_storage),
		cmocka_unit_test(refusals_give_advice),
		cmocka_unit_test(each_copy_has_its_function),
		cmocka_unit_test(only_a_whole_block_has_an_owner),
		cmocka_unit_test(ranges_have_array_types),
		cmocka_unit_test(bad_syntax_is_refused),
		cmocka_unit_test(random_expressions_do_no_harm),
	};
	return run_on_each_build(tests, ARRAY_LENGTH(tests));
}
