#include "events/loop_source.h"
#include "source/c_lexer.h"
#include "source/ir/unit.h"

static struct own_file *own_file_of(const struct unit *unit, const struct file *file)
{
	vec_each(own, &unit->own_files)
		if (own->file == file)
			return own;
	return NULL;
}

static bool has_line_directive(struct text text)
{
	struct c_lexer lexer = c_lexer_open(text.bytes, text.size);
	bool is_in_directive = false;
	for (struct c_token token, last = { .kind = '\n' }; c_lexer_next(&lexer, &token); last = token) {
		if (is_in_directive && (token.kind == TOKEN_NUMBER || c_token_is(&token, "line")))
			return true;
		is_in_directive = token.kind == '#' && last.kind == '\n';
	}
	return false;
}

void unit_add_inclusion(struct unit *unit, const struct file *file)
{
	struct own_file *own = own_file_of(unit, file);
	if (!own)
		own = vec_push(&unit->own_files,
		               (struct own_file){ file, .is_renumbered = has_line_directive(file->text) });
	own->inclusions++;
}

void unit_skip_lines(struct unit *unit, const struct file *file, uint32_t first, uint32_t last)
{
	struct own_file *own = own_file_of(unit, file);
	for (uint32_t line = first; own && line <= last && line <= file->text.size; line++) {
		while (own->skips.count <= line)
			vec_push(&own->skips, 0);
		own->skips.items[line]++;
	}
}

bool own_file_skips(const struct own_file *file, uint32_t line)
{
	return line < file->skips.count && file->skips.items[line] >= file->inclusions;
}

void unit_add_outside_macro(struct unit *unit, const char *name)
{
	u64_map_put(&unit->outside_macros, loop_source_digest(name, strlen(name)), unit);
}

bool unit_has_outside_macro(const struct unit *unit, const char *name)
{
	return u64_map_get(&unit->outside_macros, loop_source_digest(name, strlen(name)));
}
