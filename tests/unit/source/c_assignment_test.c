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

static void tells_an_array_from_a_struct_with_a_payload(void **state)
{
	static const struct {
		const char *text;
		enum c_block_form form;
	} cases[] = {
		{ "\np = malloc(n * sizeof(struct cell) + 63);", C_BLOCK_ARRAY },
		{ "\np = malloc(sizeof *p * n + sizeof(Cell));", C_BLOCK_ARRAY },
		{ "\ns->p = calloc(n + 1, sizeof(s->p[0]));", C_BLOCK_ARRAY },
		{ "\nreturn malloc(sizeof(Cell) + n * sizeof(double));", C_BLOCK_HEADER },
		{ "\np = calloc(1, n + sizeof(*p));", C_BLOCK_HEADER },
		{ "\np = grab(db, ROUND8(sizeof(Cell)) + n);", C_BLOCK_HEADER },
		{ "\np = malloc(offsetof(struct cell, text) + n);", C_BLOCK_HEADER },
		{ "bytes = sizeof(Cell) + n;\np = malloc(bytes);", C_BLOCK_HEADER },
		{ "bytes = sizeof(Cell); bytes += n;\np = malloc(bytes);", C_BLOCK_HEADER },
		{ "bytes = sizeof(Cell) + n; bytes = m;\np = malloc(bytes);", C_BLOCK_UNKNOWN },
		{ "bytes = sizeof(Cell);\np = malloc(bytes * n + 8);", C_BLOCK_UNKNOWN },
		{ "\np = malloc((sizeof(Cell) + 8) * n);", C_BLOCK_UNKNOWN },
		{ "\np = malloc(n * (8 + sizeof(Cell)));", C_BLOCK_UNKNOWN },
		{ "\np = calloc(n, sizeof(Cell) + 8);", C_BLOCK_UNKNOWN },
		{ "\np = malloc(sizeof(Cell *) + n);", C_BLOCK_UNKNOWN },
		{ "\np = malloc(sizeof(*q) + n);", C_BLOCK_UNKNOWN },
		{ "\np = malloc(sizeof(Cell));", C_BLOCK_UNKNOWN },
		{ "\nsizeof", C_BLOCK_UNKNOWN },
		{ "\n(sizeof(Cell))", C_BLOCK_UNKNOWN },
		{ "\n, sizeof(Cell))", C_BLOCK_UNKNOWN },
		{ "\nsizeof(]) + offsetof(", C_BLOCK_UNKNOWN },
	};
	(void)state;
	for (size_t at = 0; at < ARRAY_LENGTH(cases); at++)
		if (c_block_form(cases[at].text, strlen(cases[at].text), 2,
		                 (const char *[]){ "Cell", "cell" }) != cases[at].form)
			fail_msg("%s", cases[at].text);
}

static void finds_what_is_sorted(void **state)
{
	static const char *const cases[][2] = {
		{ "qsort(keys, n, 4, less);", "keys" },
		{ "qsort((void *)&grid.rows[i * n], n, 4, less);", "grid.rows" },
		{ "std::qsort(m->rows[i] + 1, n, 4, less);", "m->rows[0]" },
		{ "qsort(keys.data(), n, 4, less);", "none" },
		{ "qsort(&", "none" },
	};
	(void)state;
	for (size_t at = 0; at < ARRAY_LENGTH(cases); at++) {
		char *array = c_sorted_array(cases[at][0], strlen(cases[at][0]), 1);
		assert_string_equal(array ?: "none", cases[at][1]);
		free(array);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(finds_what_an_allocation_is_assigned_to),
		cmocka_unit_test(tells_an_array_from_a_struct_with_a_payload),
		cmocka_unit_test(finds_what_is_sorted),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
