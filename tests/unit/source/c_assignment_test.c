#include "source/c_assignment.h"

#include <string.h>

#include "tests/unit/events/stream.h"

static void finds_what_an_allocation_is_assigned_to(void **state)
{
	static const struct {
		const char *text, *target;
	} cases[] = {
		{ "p = malloc(n);", "p" },
		{ "int *p = (int *)malloc(strlen(s) + 1);", "p" },
		{ "if (!(m->rows[i + a[j]].cells = take(arena, sizeof(int))))", "m->rows[0].cells" },
		{ "p = static_cast<int *>(std::calloc(n, 4));", "p" },
		{ "domain = new Domain(a,\n b);", "domain" },
		{ "a = b = malloc(n);", "b" },
		{ "*out = malloc(n);", NULL },
		{ "(*out)->cells = malloc(n);", NULL },
		{ "p = wrap(malloc(n));", NULL },
		{ "p = malloc(n) + 1;", NULL },
		{ "p = malloc(n); q = malloc(n);", NULL },
		{ "p += malloc(n);", NULL },
		{ "p == malloc(n);", NULL },
		{ "// p = malloc(n);", NULL },
		{ "] = malloc(", NULL },
		{ "] = malloc(n);", NULL },
		{ "p = (", NULL },
		{ "", NULL },
	};
	(void)state;
	for (size_t at = 0; at < ARRAY_LENGTH(cases); at++) {
		char *target = c_allocation_target(cases[at].text, strlen(cases[at].text), 1);
		assert_string_equal(target ?: "none", cases[at].target ?: "none");
		free(target);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(finds_what_an_allocation_is_assigned_to) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
