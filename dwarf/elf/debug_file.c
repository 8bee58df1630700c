// dwarf/elf/debug_file.c: finds the file that holds a module's DWARF, in the places where gdb looks.
#include "dwarf/elf/module_state.h"

static const char *debug_root(void)
{
	const char *root = getenv("PHTRACE_DEBUG_DIR");
	return root && *root ? root : "/usr/lib/debug";
}

/** What tells the right debug file from a stale one. */
struct identity {
	struct bytes build_id;
	uint32_t checksum; // of the debug file; used only if there is no build-id
};

static bool holds_dwarf(const struct elf_file *file)
{
	struct elf_section section;
	return elf_section_by_name(file, ".debug_info", &section);
}

static uint32_t crc32_of(struct bytes bytes)
{
	uint32_t table[256];
	for (uint32_t i = 0; i < 256; i++) {
		table[i] = i;
		for (int bit = 0; bit < 8; bit++)
			table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xedb88320 : 0);
	}
	uint32_t crc = UINT32_MAX;
	for (uint64_t i = 0; i < bytes.size; i++)
		crc = table[(crc ^ bytes.data[i]) & 0xff] ^ crc >> 8;
	return ~crc;
}

static bool has_identity(const struct elf_file *file, const struct identity *identity)
{
	if (!identity->build_id.size)
		return crc32_of(elf_file_image(file)) == identity->checksum;
	struct bytes id = elf_build_id(file);
	return id.size == identity->build_id.size && memcmp(id.data, identity->build_id.data, id.size) == 0;
}

/** Frees `path`. */
static bool try_path(struct module *module, char *path, const struct identity *identity)
{
	struct ph_error *err = elf_file_open(path, &module->separate_file);
	module->debug_path = arena_take_text(&module->arena, path);
	if (err) {
		ph_error_free(err);
		return false;
	}
	if (holds_dwarf(&module->separate_file) && has_identity(&module->separate_file, identity))
		return true;
	elf_file_close(&module->separate_file);
	return false;
}

char *build_id_path(struct bytes id)
{
	enum { LONGEST_ID = 64 };
	char hex[2 * LONGEST_ID + 1];
	if (id.size < 2 || id.size > LONGEST_ID)
		return NULL;
	for (size_t i = 0; i < id.size; i++)
		snprintf(hex + 2 * i, 3, "%02x", id.data[i]);
	return ph_format("%s/.build-id/%.2s/%s.debug", debug_root(), hex, hex + 2);
}

static bool find_by_build_id(struct module *module, const struct identity *identity)
{
	char *path = build_id_path(identity->build_id);
	return path && try_path(module, path, identity);
}

static bool find_by_link(struct module *module, struct identity *identity)
{
	struct cursor link = cursor_at(elf_named_bytes(&module->file, ".gnu_debuglink"), 0);
	const char *name = cursor_string(&link);
	cursor_take(&link, -link.at & 3);
	identity->checksum = cursor_unsigned(&link, 4);
	char *folder = link.failed ? NULL : realpath(module->info.path, NULL);
	if (!folder)
		return false;
	*strrchr(folder, '/') = '\0';
	bool found = try_path(module, ph_format("%s/%s", folder, name), identity) ||
	             try_path(module, ph_format("%s/.debug/%s", folder, name), identity) ||
	             try_path(module, ph_format("%s%s/%s", debug_root(), folder, name), identity);
	free(folder);
	module->missing_link = found ? NULL : name;
	return found;
}

const struct elf_file *module_debug_file(struct module *module)
{
	if (module->debug_file_sought)
		return module->debug_file;
	module->debug_file_sought = true;
	struct identity identity = { .build_id = elf_build_id(&module->file) };
	module->debug_path = module->info.path;
	if (holds_dwarf(&module->file))
		module->debug_file = &module->file;
	else if (find_by_build_id(module, &identity) || find_by_link(module, &identity))
		module->debug_file = &module->separate_file;
	return module->debug_file;
}
