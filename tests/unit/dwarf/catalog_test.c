#include "dwarf/select/catalog.h"
#include "tests/unit/dwarf/select_fixture.h"

/** NULL unless just one entry is spelled so. */
static const struct catalog_entry *find(const catalog_entries *entries, const char *expression)
{
	const struct catalog_entry *found = NULL;
	size_t count = 0;
	for (size_t i = 0; i < entries->count; i++)
		if (strcmp(entries->items[i].expression, expression) == 0) {
			found = &entries->items[i];
			count++;
		}
	return count == 1 ? found : NULL;
}

static void expect_entry(const catalog_entries *entries, const char *expression, enum storage storage,
                         enum object_kind kind)
{
	const struct catalog_entry *entry = find(entries, expression);
	if (!entry || entry->storage != storage || entry->kind != kind)
		fail_msg("%s is %s", expression, entry ? "listed wrongly" : "not listed once");
}

static void c_variables_are_listed_once(void **state)
{
	(void)state;
	static const char *const statics[] = { "arr",
		                               "p",
		                               "s.inner.cells",
		                               "s.prices",
		                               "in_header",
		                               "'second.c'::twin",
		                               "'shapes.c'::twin",
		                               "blocks::history" };
	static const char *const locals[] = { "main::heap", "main::argv", "blocks::arr", "inlined::scratch",
		                              "variable_length::grid" };
	static const char *const absent[] = { "scalar",    "origin",        "callback",      "s",
		                              "s.on_sale", "s.lock.__size", "main::__func__" };
	catalog_entries entries = { 0 };
	catalog_build(&c_fixture, 1, &entries);
	for (size_t i = 0; i < ARRAY_LENGTH(statics); i++)
		expect_entry(&entries, statics[i], STORAGE_STATIC, OBJECT_ARRAY);
	for (size_t i = 0; i < ARRAY_LENGTH(locals); i++)
		expect_entry(&entries, locals[i], STORAGE_STACK, OBJECT_ARRAY);
	for (size_t i = 0; i < ARRAY_LENGTH(absent); i++)
		assert_null(find(&entries, absent[i]));
	expect_entry(&entries, "per_thread", STORAGE_THREAD, OBJECT_ARRAY);
	catalog_free(&entries);
}

static void cpp_variables_are_listed_once(void **state)
{
	(void)state;
	catalog_entries entries = { 0 };
	catalog_build(&cpp_fixture, 1, &entries);
	expect_entry(&entries, "grid.cells", STORAGE_STATIC, OBJECT_VECTOR);
	expect_entry(&entries, "geo::clash", STORAGE_STATIC, OBJECT_ARRAY);
	expect_entry(&entries, "hidden", STORAGE_STATIC, OBJECT_ARRAY);
	expect_entry(&entries, "Grid::fill::buffer", STORAGE_STACK, OBJECT_ARRAY);
	expect_entry(&entries, "generic::work", STORAGE_STACK, OBJECT_ARRAY);
	expect_entry(&entries, "by_reference::list", STORAGE_STACK, OBJECT_VECTOR);
	assert_null(find(&entries, "by_reference::one"));
	assert_non_null(find(&entries, "bits"));
	catalog_free(&entries);
}

static void expect_resolves_to_itself(struct module *module, const struct catalog_entry *entry)
{
	assert_non_null(strstr(entry->place.file, "fixtures/"));
	selectors found = must_resolve(module, entry->expression);
	vec_each(selector, &found) {
		assert_int_equal(selector->root->place.line, entry->place.line);
		assert_int_equal(selector->kind, entry->kind);
	}
	selectors_free(&found);
}

static bool is_in_order(const struct catalog_entry *before, const struct catalog_entry *after)
{
	int order = strcmp(before->place.file, after->place.file);
	return order ? order < 0 : before->place.line <= after->place.line;
}

static void entries_are_sorted_and_resolve(void **state)
{
	(void)state;
	struct module *modules[] = { c_fixture, cpp_fixture };
	for (size_t i = 0; i < ARRAY_LENGTH(modules); i++) {
		catalog_entries entries = { 0 };
		catalog_build(&modules[i], 1, &entries);
		vec_each(entry, &entries) {
			expect_resolves_to_itself(modules[i], entry);
			assert_true(entry == entries.items || is_in_order(entry - 1, entry));
		}
		catalog_free(&entries);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(c_variables_are_listed_once),
		cmocka_unit_test(cpp_variables_are_listed_once),
		cmocka_unit_test(entries_are_sorted_and_resolve),
	};
	return run_on_each_build(tests, ARRAY_LENGTH(tests));
}
