// Damaged files must read as absence: no crash, no endless loop. The damage is random but repeatable.
#include "dwarf/elf/module_state.h"
#include "tests/unit/dwarf/exercise.h"
#include "tests/unit/dwarf/fixture.h"

enum { ROUNDS = 25, BYTES_PER_ROUND = 6 };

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
		exercise_module(module);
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
		                             ".debug_addr",     ".debug_macro" };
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
		"gcc -gdwarf-5 -g3 -O2 frames.c statics.c second_unit.c -o $out",
		"clang -gdwarf-5 -O2 frames.c statics.c second_unit.c -o $out",
	};
	int failures = 0;
	for (size_t i = 0; i < ARRAY_LENGTH(variants); i++)
		failures += fixture_run_tests(variants[i], tests, ARRAY_LENGTH(tests));
	return failures != 0;
}
