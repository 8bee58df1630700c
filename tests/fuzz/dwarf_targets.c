// The DWARF stack machine, location descriptions, and whole ELF files.
#include "dwarf/frames/location.h"
#include "tests/fuzz/target.h"
#include "tests/unit/dwarf/exercise.h"

enum { VALUE_BYTES = 24 };

/** Odd pages cannot be read. */
static bool read_pattern(void *context, uint64_t address, void *into, size_t size)
{
	(void)context;
	memset(into, (int)(address >> 3 & UINT8_MAX), size);
	return !(address >> 12 & 1);
}

static bool run_location(const uint8_t *bytes, size_t size)
{
	struct bytes code = { bytes, size };
	struct frame_state frame = { .gprs = { 0, 1, UINT64_MAX, INT64_MAX, 1 << 20, 1 << 21,
		                               UINT64_C(1) << 63 },
		                     .known_gprs = UINT8_MAX,
		                     .tls_block = 1 << 22,
		                     .read_memory = read_pattern };
	// As its own frame base, it can refer to itself.
	struct location location = { .count = 1, .descriptions = &code, .address_table = code };
	struct expression_context context = { .frame = &frame,
		                              .frame_base = &location,
		                              .address_table = code };
	uint64_t number;
	uint8_t value[VALUE_BYTES];
	expression_is_supported(code);
	description_is_usable(code);
	description_fixed_address(code, code, &number);
	location_in_register(&location, 0, 0);
	location_address(&location, &context, sizeof(value), &number);
	location_read(&location, &context, 3, value, sizeof(value));
	location_read(&location, &context, 0, value, sizeof(number));
	return expression_evaluate(code, &context, &number);
}

static bool run_elf(const uint8_t *bytes, size_t size)
{
	char *path = scratch_file("module", bytes, size);
	struct module *module;
	bool is_accepted = succeeded(module_open(path, &module));
	if (is_accepted) {
		exercise_module(module);
		module_close(module);
	}
	free(path);
	return is_accepted;
}

const struct target dwarf_targets[] = {
	{ "location", run_location, false },
	{ "elf", run_elf, false },
	{ 0 },
};
