// Each diff is applied by the real patch program.
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/subprocess.h"
#include "patch/edits/patch.h"
#include "tests/unit/events/stream.h"

#define PRAGMA "#pragma omp parallel for"

static struct scene {
	char folder[PATH_MAX];
	struct loop_findings findings;
	struct loop_source sources[16];
	char *diff, *notes;
} scene;

static void run(const char *directory, const char *input, const char *const *command)
{
	struct subprocess_result result;
	struct subprocess subprocess = { .command = command,
		                         .directory = directory,
		                         .input = input,
		                         .input_size = strlen(input),
		                         .seconds = 30 };
	assert_null(subprocess_run(&subprocess, &result));
	assert_int_equal(result.wait_status, 0);
	assert_null(strstr((char *)result.output.items, "Hunk")); // it fitted without fuzz or offset
	subprocess_result_free(&result);
}

static int enter_folder(void **state)
{
	(void)state;
	char name[] = "/tmp/phtrace-test-XXXXXX";
	scene = (struct scene){ 0 };
	return !mkdtemp(name) || !realpath(name, scene.folder) || chdir(name) || mkdir("build", 0700);
}

static int leave_folder(void **state)
{
	(void)state;
	run("/", "", (const char *[]){ "rm", "-r", scene.folder, NULL });
	vec_free(&scene.findings.loops);
	free(scene.diff);
	free(scene.notes);
	return chdir("/");
}

// Each "for" in the text is a safe outermost loop that pays.
static void add_file(const char *path, const char *text)
{
	FILE *file = fopen(path, "w");
	fputs(text, file);
	fclose(file);
	for (const char *at = text; (at = strstr(at, "for")); at++) {
		uint32_t id = scene.findings.loops.count;
		scene.sources[id] = (struct loop_source){ .digest = loop_source_digest(text, strlen(text)),
			                                  .offset = at - text };
		struct loop_record about = { .id = id,
			                     .parent = NO_LOOP,
			                     .place = { "f", path, id + 1 },
			                     .path = path,
			                     .directory = scene.folder };
		vec_push(&scene.findings.loops,
		         (struct loop_finding){ .about = about,
		                                .source = &scene.sources[id],
		                                .farm = { .is_planned = true, .is_patched = true },
		                                .is_outermost_safe = true,
		                                .pragma = PRAGMA });
	}
}

static struct ph_error *make_patch(bool all)
{
	size_t size, notes_size;
	free(scene.diff);
	free(scene.notes);
	FILE *out = open_memstream(&scene.diff, &size), *notes = open_memstream(&scene.notes, &notes_size);
	struct patch_summary summary;
	struct ph_error *err =
		patch_write(&scene.findings, (struct patch_choice){ .all = all }, out, notes, &summary);
	patch_print_usage(&summary, notes);
	patch_summary_free(&summary);
	fclose(out);
	fclose(notes);
	return err;
}

static void apply(bool all)
{
	assert_null(make_patch(all));
	run(scene.folder, scene.diff, (const char *[]){ "patch", "-p1", "--batch", NULL });
}

static void assert_file(const char *path, const char *expected)
{
	char text[BUFSIZ] = "";
	FILE *file = fopen(path, "r");
	assert_true(fread(text, 1, sizeof(text) - 1, file) > 0);
	fclose(file);
	assert_string_equal(text, expected);
}

static void places_pragmas(void **state)
{
	(void)state;
	static const char *const cases[][2] = {
		{ "for (a);\n", PRAGMA "\nfor (a);\n" },
		{ "{\n\t  for (a);\n}\n", "{\n\t  " PRAGMA "\n\t  for (a);\n}\n" },
		{ "\tif (c) x; else for (a);\n", "\tif (c) x; else\n\t" PRAGMA "\n\tfor (a);\n" },
		{ " case 1:for (a); for (b); // c\n",
		  " case 1:\n " PRAGMA "\n for (a);\n " PRAGMA "\n for (b); // c\n" },
		{ "a;\r\nfor (a);\r\nb: for (b);\r\n",
		  "a;\r\n" PRAGMA "\r\nfor (a);\r\nb:\r\n" PRAGMA "\r\nfor (b);\r\n" },
		{ "a;\r\n{ for (a); }", "a;\r\n{\r\n" PRAGMA "\r\nfor (a); }" },
		{ "for (a);\n}", PRAGMA "\nfor (a);\n}" },
		{ "a; \\\n for (a);\n", "a; \\\n\n " PRAGMA "\n for (a);\n" },
		{ "for\n\n\n\n\n\n\nfor\n\n\n\n\n\n\n\n\nfor\n\n\n\n\n",
		  PRAGMA "\nfor\n\n\n\n\n\n\n" PRAGMA "\nfor\n\n\n\n\n\n\n\n\n" PRAGMA "\nfor\n\n\n\n\n" },
	};
	for (size_t at = 0; at < ARRAY_LENGTH(cases); at++) {
		scene.findings.loops.count = 0;
		add_file("a.c", cases[at][0]);
		apply(false);
		assert_file("a.c", cases[at][1]);
	}
}

// The text's one loop starts at `statement`.
static void assert_fortran(const char *path, const char *text, const char *statement, const char *expected)
{
	scene.findings.loops.count = 0;
	char *marked = ph_format("%s!for\n", text), *wanted = ph_format("%s!for\n", expected);
	add_file(path, marked);
	scene.sources[0].offset = strstr(text, statement) - text;
	scene.findings.loops.items[0].about.is_fortran = true;
	scene.findings.loops.items[0].pragma = "!$omp parallel do private(a_long_name, another_long_name, "
					       "a_third_long_name) reduction(+:s) schedule(static)";
	apply(false);
	assert_file(path, wanted);
	free(marked);
	free(wanted);
}

static void places_fortran_directives(void **state)
{
	(void)state;
	assert_fortran("a.f90", "  rows: DO i = 1, n\r\n", "rows",
	               "  !$omp parallel do private(a_long_name, another_long_name, a_third_long_name) "
	               "reduction(+:s) &\r\n"
	               "  !$omp& schedule(static)\r\n  rows: DO i = 1, n\r\n");
	assert_fortran("a.F", "      DO 10 I = 1, N\n", "DO",
	               "!$omp parallel do private(a_long_name, another_long_name,\n"
	               "!$omp& a_third_long_name) reduction(+:s) schedule(static)\n      DO 10 I = 1, N\n");
	assert_fortran("b.f90", "s = 0; do i = 1, n\n", "do", "s = 0; do i = 1, n\n");
	assert_non_null(strstr(scene.notes, "a line of its own"));
}

static void keeps_an_assumption_within_its_comment(void **state)
{
	(void)state;
	add_file("a.c", "\tfor;\n");
	scene.findings.loops.items[0].assumption = "a/*p*/ does not overlap b?\?/ or c\\";
	scene.findings.loops.items[0].edits.facts.hazards = HAZARD_OLD_C;
	apply(false);
	assert_file(
		"a.c",
		"\t/* Assumes, as in the traced run, that a *p*  does not overlap b??  or c . */\n\t" PRAGMA
		"\n\tfor;\n");
}

static void names_odd_files(void **state)
{
	(void)state;
	static const char *const names[] = { "my file.c", "build/\"quoted\"\t\\.c", "\xc3\xa9.c",
		                             "target.c" };
	assert_int_equal(symlink("target.c", "link.c"), 0);
	for (size_t at = 0; at < ARRAY_LENGTH(names); at++)
		add_file(at == 3 ? "link.c" : names[at], "for;\n");
	apply(false);
	for (size_t at = 0; at < ARRAY_LENGTH(names); at++)
		assert_file(names[at], PRAGMA "\nfor;\n");
}

static void starts_above_a_build_folder(void **state)
{
	(void)state;
	add_file("a.c", "for;\n");
	scene.findings.loops.items[0].about.directory = "build";
	apply(false);
	assert_file("a.c", PRAGMA "\nfor;\n");
	char *advice = ph_format("`patch -p1` in %s,", scene.folder);
	assert_non_null(strstr(scene.notes, advice));
	free(advice);
}

static void chooses_loops(void **state)
{
	(void)state;
	add_file("a.c", "for hot\nfor inner\nfor small\nfor dependent\nfor inexpressible\nfor inner too\n");
	struct loop_finding *loops = scene.findings.loops.items;
	loops[1].is_outermost_safe = false;
	loops[1].farm.is_patched = loops[5].farm.is_patched = false; // the plan takes the loop around them
	loops[2].farm = loops[3].farm = (struct farm){ 0 };
	loops[3].verdict = VERDICT_DEPENDENT;
	loops[3].pragma = loops[4].pragma = loops[5].pragma = NULL;
	loops[4].why_no_pragma = loops[5].why_no_pragma = "it is a while loop";
	loops[1].about.parent = loops[5].about.parent = 0;
	assert_null(make_patch(false));
	assert_null(strstr(scene.diff, PRAGMA "\n for small"));
	assert_non_null(strstr(scene.notes, "left out 1 safe loop that would not pay"));
	assert_non_null(strstr(scene.notes, "skipped the loop at a.c:5: it is a while loop\n"));
	assert_null(strstr(scene.notes, "a.c:6"));
	apply(true);
	assert_file("a.c", PRAGMA "\nfor hot\nfor inner\n" PRAGMA
	                          "\nfor small\nfor dependent\nfor inexpressible\nfor inner too\n");
}

static void needs_all_copies_to_agree(void **state)
{
	(void)state;
	add_file("a.c", "for;\n");
	add_file("a.c", "for;\n");
	scene.findings.loops.items[1].verdict = VERDICT_DEPENDENT;
	scene.findings.loops.items[1].pragma = NULL;
	assert_null(make_patch(true));
	assert_string_equal(scene.diff, "");
	scene.findings.loops.items[1] = scene.findings.loops.items[0];
	apply(true);
	assert_file("a.c", PRAGMA "\nfor;\n");
}

static void assert_refused(const char *why)
{
	struct ph_error *err = make_patch(true);
	assert_true(err && strstr(err->message, why));
	assert_string_equal(scene.diff, "");
	ph_error_free(err);
}

static void refuses_files_that_do_not_fit(void **state)
{
	(void)state;
	add_file("a.c", "for;\n");
	add_file("b.c", "for;\n");
	scene.sources[1].offset = UINT64_MAX;
	assert_refused("does not fit");
	add_file("b.c", "\n");
	assert_refused("b.c has changed");
	unlink("b.c");
	assert_refused("cannot read b.c");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(places_pragmas, enter_folder, leave_folder),
		cmocka_unit_test_setup_teardown(places_fortran_directives, enter_folder, leave_folder),
		cmocka_unit_test_setup_teardown(keeps_an_assumption_within_its_comment, enter_folder,
		                                leave_folder),
		cmocka_unit_test_setup_teardown(names_odd_files, enter_folder, leave_folder),
		cmocka_unit_test_setup_teardown(starts_above_a_build_folder, enter_folder, leave_folder),
		cmocka_unit_test_setup_teardown(chooses_loops, enter_folder, leave_folder),
		cmocka_unit_test_setup_teardown(needs_all_copies_to_agree, enter_folder, leave_folder),
		cmocka_unit_test_setup_teardown(refuses_files_that_do_not_fit, enter_folder, leave_folder),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
