// Damaged files must read as absence: no crash, no endless loop. The damage is random but repeatable.
#include "dwarf/elf/module_state.h"
#include "tests/unit/dwarf/fixture.h"

enum { ROUNDS = 25, BYTES_PER_ROUND = 6, TYPE_DEPTH = 3 };

static bool read_zeros(void *context, uint64_t address, void *into, size_t size)
{
	(void)context, (void)address;
	memset(into, 0, size);
	return true;
}

static void use_type(const struct type *type, const struct frame_state *frame, int depth)
{
	const struct member *members;
	uint64_t length;
	assert_non_null(type_name(type));
	assert_non_null(type_template_name(type));
	type_first_argument(type);
	type_length_in(type, frame, &length);
	for (size_t i = type_members(type, &members); depth && i-- > 0;)
		use_type(members[i].type, frame, depth - 1);
	if (depth && (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY))
		use_type(required(type_target(type)), frame, depth - 1);
}

static bool use_variable(void *frame, const struct variable *variable)
{
	struct address_range extent;
	uint64_t value;
	assert_non_null(variable->name);
	use_type(variable->type, frame, TYPE_DEPTH);
	variable_address(variable, frame, &value);
	variable_read(variable, frame, 0, &value, sizeof(value));
	module_static_at(variable->module, variable->address, &extent);
	assert_true(extent.begin <= variable->address && variable->address < extent.end);
	return true;
}

static bool use_function(void *module, const struct function *function)
{
	struct frame_state frame = { .pc = (function->entry + function->ranges[0].end) / 2,
		                     .known_gprs = UINT16_MAX,
		                     .read_memory = read_zeros };
	const struct variable *const *locals;
	for (size_t i = function_locals(function, &locals); i-- > 0;)
		use_variable(&frame, locals[i]);
	struct inline_frame frames[4];
	uint64_t return_address;
	bool interrupted;
	function_prologue_end(function);
	module_inline_frames(module, frame.pc, frames, ARRAY_LENGTH(frames));
	frame_unwind(module, &frame, &return_address, &interrupted);
	return true;
}

static void use_module(struct module *module)
{
	const struct symbol *symbols;
	const struct module_slot *slots;
	const struct variable *const *variables;
	struct address_range bounds;
	for (size_t i = module_symbols(module, &symbols); i-- > 0;) {
		assert_non_null(module_symbol_display_name(module, &symbols[i]));
		module_code_bounds(module, symbols[i].address, &bounds);
	}
	module_slots(module, &slots);
	module_thread_variables(module, &variables);
	module_each_static(module, use_variable, &(struct frame_state){ 0 });
	module_each_function(module, use_function, module);
}

static void use_image(const uint8_t *image, size_t size)
{
	char *path = fixture_path("damaged");
	FILE *file = required(fopen(path, "w"));
	assert_int_equal(fwrite(image, 1, size, file), size);
	fclose(file);
	struct module *module;
	struct ph_error *err = module_open(path, &module);
	if (err) {
		ph_error_free(err);
	} else {
		use_module(module);
		module_close(module);
	}
	free(path);
}

static void damage_range(struct bytes image, uint64_t offset, uint64_t size)
{
	static unsigned short seed[3];
	for (int round = 0; round < ROUNDS; round++) {
		uint8_t *copy = ph_memdup(image.data, image.size);
		for (int i = 0; i < BYTES_PER_ROUND; i++)
			copy[offset + nrand48(seed) % size] = nrand48(seed);
		use_image(copy, image.size);
		free(copy);
	}
}

static void damage_sections(void **state, const char *const *names, size_t count)
{
	const struct elf_file *file = &module_of(state)->file;
	struct elf_section section;
	for (size_t i = 0; i < count; i++)
		if (elf_section_by_name(file, names[i], &section))
			damage_range(elf_file_image(file), section.header->sh_offset,
			             section.header->sh_size);
}

static void survives_damaged_tables(void **state)
{
	static const char *const names[] = { ".eh_frame",       ".eh_frame_hdr", ".symtab",
		                             ".strtab",         ".rela.dyn",     ".debug_line",
		                             ".debug_line_str", ".debug_str",    ".debug_loc",
		                             ".debug_loclists", ".debug_ranges", ".debug_rnglists",
		                             ".debug_addr" };
	damage_sections(state, names, ARRAY_LENGTH(names));
}

static void survives_damaged_entries(void **state)
{
	static const char *const names[] = { ".debug_info", ".debug_abbrev", ".debug_str_offsets" };
	damage_sections(state, names, ARRAY_LENGTH(names));
}

static void survives_damaged_headers(void **state)
{
	const struct elf_file *file = &module_of(state)->file;
	const Elf64_Ehdr *header = elf64_getehdr(file->elf);
	damage_range(elf_file_image(file), 0, header->e_phoff + header->e_phnum * sizeof(Elf64_Phdr));
	damage_range(elf_file_image(file), header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr));
}

static void survives_truncation(void **state)
{
	struct bytes image = elf_file_image(&module_of(state)->file);
	for (size_t size = 1; size < image.size; size += size / 4 + 1)
		use_image(image.data, size);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(survives_damaged_tables),
		cmocka_unit_test(survives_damaged_entries),
		cmocka_unit_test(survives_damaged_headers),
		cmocka_unit_test(survives_truncation),
	};
	static const char *const variants[] = {
		"gcc -gdwarf-4 -O2 frames.c statics.c second_unit.c -o $out",
		"gcc -gdwarf-5 -O2 frames.c statics.c second_unit.c -o $out",
		"clang -gdwarf-5 -O2 frames.c statics.c second_unit.c -o $out",
	};
	int failures = 0;
	for (size_t i = 0; i < ARRAY_LENGTH(variants); i++)
		failures += fixture_run_tests(variants[i], tests, ARRAY_LENGTH(tests));
	return failures != 0;
}
