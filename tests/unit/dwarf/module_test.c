// Opening files, ELF's own tables, and finding debug information or doing without it.
#include <errno.h>

#include "dwarf/elf/module_state.h"
#include "tests/unit/dwarf/fixture.h"

static void check_refused(const char *name, const char *reason)
{
	char *path = fixture_path(name);
	struct module *module;
	struct ph_error *err = required(module_open(path, &module));
	assert_non_null(strstr(err->message, path));
	assert_non_null(strstr(err->message, reason));
	assert_true(err->hint || err->os_error == ENOENT);
	ph_error_free(err);
	free(path);
}

static void refuses_what_is_not_a_program(void **state)
{
	const char *program = ((struct fixture *)*state)->path;
	assert_true(
		fixture_shell("echo '#!/bin/sh' > script && : > empty && mkfifo pipe && gcc -c linking.c"));
	assert_true(fixture_shell("echo 'int x;' | gcc -m32 -c -x c - -o narrow"));
	assert_true(fixture_shell(
		"cp '%s' foreign && printf '\\267' | dd of=foreign bs=1 seek=18 conv=notrunc status=none",
		program));
	check_refused("missing", "cannot open");
	check_refused("script", "is a script");
	check_refused("empty", "not an ELF");
	check_refused("pipe", "not an ELF");
	check_refused(".", "not an ELF");
	check_refused("linking.o", "not a linked");
	check_refused("narrow", "32-bit");
	check_refused("foreign", "another processor");
}

static void describes_the_layout(void **state)
{
	const struct module_info *info = module_info(module_of(state));
	assert_true(info->position_independent);
	assert_non_null(strstr(info->interpreter, "ld-linux"));
	assert_int_equal(info->entry, symbol_named(module_of(state), "_start")->address);
	assert_true(info->relro.begin < info->relro.end);
	assert_true(info->segments[info->segment_count - 1].writable);
	assert_int_equal(info->tls_size, 0);
	assert_int_equal(info->rseq_count, 1);
	assert_int_equal(info->rseq_sections[0].begin, symbol_named(module_of(state), "critical")->address);
	assert_int_equal(info->rseq_sections[0].end, info->rseq_sections[0].begin + 3);
}

static void finds_function_symbols(void **state)
{
	struct module *module = module_of(state);
	const struct symbol *weak = symbol_named(module, "weak");
	assert_string_equal(required(module_function_symbol_at(module, weak->address + 1))->name, "strong");
	assert_int_equal(symbol_named(module, "indirect")->kind, SYMBOL_INDIRECT_FUNCTION);
	assert_null(module_function_symbol_at(module, 0));
}

static void bounds_code(void **state)
{
	struct module *module = module_of(state);
	const struct symbol *strong = symbol_named(module, "strong");
	struct address_range bounds;
	assert_true(module_code_bounds(module, strong->address + 1, &bounds));
	assert_int_equal(bounds.begin, strong->address);
	assert_int_equal(bounds.end, strong->address + strong->size);
	assert_true(module_code_bounds(module, symbol_named(module, "critical")->address,
	                               &bounds)); // it has no size
	assert_int_equal(bounds.end, symbol_named(module, "after_critical")->address);
	assert_false(module_code_bounds(module, module_info(module)->relro.begin, &bounds));
	assert_false(module->debug_file_sought);
}

static void lists_slots(void **state)
{
	const struct module_slot *slots;
	size_t imports = 0;
	size_t resolved = 0;
	for (size_t i = module_slots(module_of(state), &slots); i-- > 0;) {
		imports += slots[i].name && strcmp(slots[i].name, "puts") == 0;
		resolved += !slots[i].name &&
		            slots[i].resolver == symbol_named(module_of(state), "indirect")->address;
	}
	assert_int_equal(imports, 1);
	assert_int_equal(resolved, 1);
}

/** A lazy stub pushes a word with its second instruction, which ends at byte 11. */
static void computes_the_cfa_in_a_plt_stub(void **state)
{
	struct module *module = module_of(state);
	struct elf_section plt;
	assert_true(elf_section_by_name(&module->file, ".plt", &plt));
	struct frame_state frame = { .pc = plt.header->sh_addr + 16,
		                     .gprs[FRAME_RSP] = 0x1000,
		                     .known_gprs = 1 << FRAME_RSP };
	uint64_t cfa;
	int gpr;
	int64_t offset;
	assert_false(module_cfa_rule(module, frame.pc, &gpr, &offset));
	assert_true(frame_cfa(module, &frame, &cfa));
	assert_int_equal(cfa, 0x1008);
	frame.pc += 11;
	assert_true(frame_cfa(module, &frame, &cfa));
	assert_int_equal(cfa, 0x1010);
}

static bool describes_main(const char *name)
{
	struct module *module = fixture_open(name);
	bool found = module_has_function(module, "main");
	assert_int_equal(module_has_debug_info(module), found);
	module_close(module);
	return found;
}

static void follows_a_debug_link_only_to_the_right_file(void **state)
{
	(void)state;
	static const char *const ids[] = { "sha1", "none" };
	for (size_t i = 0; i < ARRAY_LENGTH(ids); i++) {
		assert_true(fixture_shell(
			"gcc -g -Wl,--build-id=%s linking.c -o linked && objcopy --only-keep-debug linked "
			"linked.debug && objcopy --strip-all --add-gnu-debuglink=linked.debug linked && "
			"mkdir -p .debug && mv linked.debug .debug",
			ids[i]));
		assert_true(describes_main("linked"));
		assert_true(fixture_shell("gcc -g -O2 linking.c -o .debug/linked.debug"));
		assert_false(describes_main("linked"));
	}
}

static void check_nothing_is_described(const char *command)
{
	assert_true(fixture_shell("%s statics.c second_unit.c -o bare && rm -f ./*.dwo", command));
	struct module *module = fixture_open("bare");
	const struct variable *const *variables;
	struct address_range extent;
	struct inline_frame frame;
	uint64_t pc = symbol_named(module, "main")->address;
	assert_null(module_function_at(module, pc));
	assert_int_equal(module_inline_frames(module, pc, &frame, 1), 0);
	assert_null(module_static_at(module, symbol_named(module, "numbers")->address, &extent));
	assert_int_equal(module_thread_variables(module, &variables), 0);
	assert_true(module_code_bounds(module, pc, &extent));
	module_close(module);
}

static void reads_missing_dwarf_as_absence(void **state)
{
	(void)state;
	check_nothing_is_described("gcc");
	check_nothing_is_described("gcc -gdwarf-4 -gsplit-dwarf");
	check_nothing_is_described("gcc -gdwarf-5 -gsplit-dwarf");
	check_nothing_is_described("clang -gdwarf-5 -gsplit-dwarf");
}

static void check_spelling(const char *command, const char *folder)
{
	assert_true(fixture_shell("%s -c %sstatics.c -o spelt.o && gcc -shared spelt.o -o ../spelt", command,
	                          folder));
	struct module *module = fixture_open("spelt");
	const char *source = static_named(module, "numbers")->place.file;
	const char *header = static_named(module, "header_table")->place.file;
	assert_memory_equal(source, folder, strlen(folder));
	assert_memory_equal(header, folder, strlen(folder));
	assert_string_equal(source + strlen(folder), "statics.c");
	assert_string_equal(header + strlen(folder), "statics.h");
	module_close(module);
}

static void spells_files_as_the_compiler_was_given_them(void **state)
{
	(void)state;
	char *absolute = fixture_path("work/source/");
	assert_true(fixture_shell("mkdir -p work/source && cp statics.* work/source"));
	for (int i = 0; i < 4; i++) {
		char *command =
			ph_format("cd work && %s -fPIC -gdwarf-%d", i & 2 ? "clang" : "gcc", 4 + (i & 1));
		check_spelling(command, "source/");
		check_spelling(command, "../");
		check_spelling(command, absolute);
		free(command);
	}
	free(absolute);
}

static void ignores_code_that_the_linker_discarded(void **state)
{
	(void)state;
	assert_true(fixture_shell(
		"echo 'int lost[4]; void unused(void) { __asm__(\".skip 20000\"); lost[0]++; }' > unused.c"));
	for (int i = 0; i < 4; i++) {
		assert_true(fixture_shell("%s -gdwarf-%d -ffunction-sections -fdata-sections "
		                          "-Wl,--gc-sections unused.c linking.c -o collected",
		                          i & 2 ? "clang" : "gcc", 4 + (i & 1)));
		struct module *module = fixture_open("collected");
		assert_false(module_has_function(module, "unused"));
		assert_null(module_function_at(module, module_info(module)->entry));
		assert_string_equal(
			required(module_function_at(module, symbol_named(module, "main")->address))
				->place.function,
			"main");
		module_close(module);
	}
}

static void measures_fortran_arrays(void **state)
{
	(void)state;
	if (!fixture_shell("command -v gfortran > /dev/null"))
		skip();
	assert_true(fixture_shell("gfortran -g arrays.f90 -o fortran"));
	struct module *module = fixture_open("fortran");
	struct address_range extent;
	const struct variable *second =
		required(module_static_at(module, symbol_named(module, "shared_")->address + 16, &extent));
	assert_string_equal(second->name, "second");
	assert_int_equal(extent.end - extent.begin, 24);
	const struct type *table = static_named(module, "store::table")->type;
	assert_int_equal(table->size, 120);
	assert_int_equal(type_target(table)->length, 3); // the first index varies fastest
	assert_int_equal(static_named(module, "store::shifted")->type->length, 5);
	assert_string_equal(type_name(table), "real(8)(3,5)");
	const struct type *dynamic = static_named(module, "store::dynamic")->type;
	assert_true(dynamic->is_descriptor && dynamic->is_allocatable);
	assert_string_equal(type_name(dynamic), "real(4)(:)");
	module_close(module);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(refuses_what_is_not_a_program),
		cmocka_unit_test(describes_the_layout),
		cmocka_unit_test(finds_function_symbols),
		cmocka_unit_test(bounds_code),
		cmocka_unit_test(lists_slots),
		cmocka_unit_test(computes_the_cfa_in_a_plt_stub),
		cmocka_unit_test(follows_a_debug_link_only_to_the_right_file),
		cmocka_unit_test(reads_missing_dwarf_as_absence),
		cmocka_unit_test(spells_files_as_the_compiler_was_given_them),
		cmocka_unit_test(ignores_code_that_the_linker_discarded),
		cmocka_unit_test(measures_fortran_arrays),
	};
	return fixture_run_tests(
		       "gcc -g -pie -fPIE -fcf-protection=none -Wl,-z,lazy,-z,relro linking.c -o $out", tests,
		       ARRAY_LENGTH(tests)) != 0;
}
