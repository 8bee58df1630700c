// The Fortran reader alone: the roles that it gives, and damaged text.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <unistd.h>

#include <cmocka.h>

#include "source/fortran/reader.h"

static char folder[] = "/tmp/phtrace-fortran-XXXXXX";
static char *path;

static void write_source(const char *text, size_t size)
{
	FILE *file = fopen(path, "w");
	assert_non_null(file);
	assert_int_equal(fwrite(text, 1, size, file), size);
	assert_int_equal(fclose(file), 0);
}

/** The role of each variable but the counter, and what else holds for the loop. */
static char *summary_of(const struct loop_source *source)
{
	static const char *const roles[] = { "counter",   "linear",   "private", "reduction", "carried",
		                             "sometimes", "disjoint", "shifted", "reused",    "obscure" };
	if (source->unread)
		return ph_strdup("unread");
	char *text = ph_format("%s%s%s", source->hides_writes ? "hides " : "",
	                       source->may_alias ? "aliases " : "", source->obstacle ? "obstacle " : "");
	vec_each(written, &source->written) {
		char *longer = written->role
		                       ? ph_format("%s%s=%s ", text, written->name, roles[written->role])
		                       : ph_strdup(text);
		free(text);
		text = longer;
	}
	if (*text)
		text[strlen(text) - 1] = '\0';
	return text;
}

static void check(const char *body, const char *expected)
{
	char *text = ph_format(
		"subroutine s(a, g, n, order); real :: a(*), g(n, n), w(n), d(3), t, u; integer :: order(n)\n"
		"real, pointer :: p(:); real, target :: b(99); complex :: z; external :: f\n"
		"do i = 2, n\n%s\nend do\nprint *, u, b\nend\n",
		body);
	write_source(text, strlen(text));
	struct fortran_library *library = fortran_library_create();
	struct loop_source source;
	fortran_read_loop(library, path, 3, 0, &source);
	char *summary = summary_of(&source);
	if (strcmp(summary, expected) != 0)
		fail_msg("%s: \"%s\", not \"%s\"", body, summary, expected);
	free(summary);
	vec_free(&source.written);
	fortran_library_destroy(library);
	free(text);
}

static void gives_scalars_their_roles(void **state)
{
	(void)state;
	check("t = a(i); u = t", "t=private u=private");
	check("do j = 1, n\nenddo", "j=private");
	check("if (a(i) > 0) u = 1", "u=sometimes");
	check("if (a(i) > 0) goto 5\nt = 1\n5 u = t", "t=carried u=private");
	check("do j = 1, n\nt = 1\nenddo\nu = t", "j=private t=carried u=private");
	check("do j = 1, 2\nt = 1\nenddo\nu = t", "j=private t=private u=private");
	check("u = a(i) - (2 - a(i)) + u", "u=reduction");
	check("u = a(i) - u", "u=carried");
	check("u = u + u * a(i)", "u=carried");
	check("u = u + 1; u = u * 2", "u=carried");
	check("u = u + z", "u=carried");
	check("k = k + a(i)", "k=carried");
	check("if (u < a(i)) u = a(i)", "u=reduction");
	check("if (u < a(i)) u = a(i - 1)", "u=carried");
	check("if (u < a(i)) then; u = a(i); t = 1; endif", "u=carried t=private");
	check("k = k - 3; t = k", "k=linear t=private");
	check("5 k = k + 1; if (a(k) > 0) goto 5", "k=carried");
	check("call f(u, i)", "hides u=obscure");
}

static void compares_subscripts(void **state)
{
	(void)state;
	check("a(2 * i) = a(2 * i + 1) + a(1)", "a=disjoint");
	check("a(i) = a(i - 3)", "a=shifted");
	check("a(i) = a(n)", "a=obscure");
	check("a(order(i)) = 0", "a=obscure");
	check("a(i / 2) = 0", "a=obscure");
	check("k = i + 1; a(k) = a(i + 1)", "k=private a=disjoint");
	check("g(:, i) = g(:, i) + g(:, 1)", "g=disjoint");
	check("g(:, i) = g(i, :)", "g=obscure");
	check("do j = 1, n; a(i * n + j) = 0; enddo", "j=private a=disjoint");
	check("do j = 0, n; a(i * n + j) = 0; enddo", "j=private a=obscure");
	check("a(i) = sum([(a(k), k = 1, 2)])", "a=obscure");
	check("a(i + order) = 0", "a=obscure");
	check("p(i) = b(i)", "aliases p=obscure");
}

static void finds_scratch_arrays(void **state)
{
	(void)state;
	check("do j = 1, n; w(j) = i; enddo; u = sum(w)", "j=private w=private u=private");
	check("do j = 1, n, 2; w(j) = i; enddo; u = sum(w)", "j=private w=reused u=private");
	check("w = i; do j = 1, n; t = w(j); enddo", "w=private j=private t=private");
	check("do j = 1, n; w(j) = i; enddo; do j = 1, n; t = w(j); enddo", "j=private w=private t=private");
	check("d(1) = 1; d(2) = 2; d(3) = 3; u = sum(d)", "d=private u=private");
	check("d(1) = 1; d(3) = a(i); u = sum(d)", "d=carried u=private");
	check("where (b(1:3) > 0) d = i; u = sum(d)", "d=carried u=private");
}

static void says_what_it_cannot_take(void **state)
{
	(void)state;
	check("if (a(i) > 0) exit", "obstacle");
	check("if (a(i) > 0) stop", "hides obstacle");
	check("read(5, *, end=9) t\n9 continue", "hides t=obscure");
	check("n = 3", "obstacle n=private");
	check("p => b(i:)", "hides aliases obstacle p=obscure");
	check("forall (j = 1:n) g(j, i) = 0", "unread");
	check("#ifdef FAST\nu = 1\n#endif", "unread");
	check("!$ u = 1", "unread");
	check("sync all", "unread");
	check("u = 3hABC", "unread");
}

static void survives_damaged_text(void **state)
{
	static const char marks[] = "()=,:;&!'%\n 1*/#.";
	static char text[1 << 14];
	(void)state;
	FILE *file = fopen("tests/system/fortran/tracees/safe.f90", "r");
	assert_non_null(file);
	size_t size = fread(text, 1, sizeof(text), file), read_count = 0;
	assert_int_equal(fclose(file), 0);
	unsigned seed = 1;
	for (int round = 0; round < 300; round++) {
		char *damaged = ph_memdup(text, size);
		for (int change = 0; change < 3; change++)
			damaged[rand_r(&seed) % size] = marks[rand_r(&seed) % sizeof(marks)];
		write_source(damaged, size);
		struct fortran_library *library = fortran_library_create();
		for (uint32_t line = 1; line < 220; line++) {
			struct loop_source source;
			fortran_read_loop(library, path, line, 0, &source);
			read_count += !source.unread;
			vec_free(&source.written);
		}
		fortran_library_destroy(library);
		free(damaged);
	}
	assert_true(read_count > 300);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(gives_scalars_their_roles), cmocka_unit_test(compares_subscripts),
		cmocka_unit_test(finds_scratch_arrays),      cmocka_unit_test(says_what_it_cannot_take),
		cmocka_unit_test(survives_damaged_text),
	};
	if (!mkdtemp(folder))
		return 1;
	path = ph_format("%s/case.f90", folder);
	int failures = cmocka_run_group_tests(tests, NULL, NULL);
	unlink(path);
	rmdir(folder);
	free(path);
	return failures;
}
