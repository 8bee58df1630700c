#include "events/unit_build.h"

static void variable_encode(byte_buffer *out, const struct built_variable *variable)
{
	append_string(out, variable->name);
	append_number(out, variable->line);
	append_number(out, variable->type.is_floating | variable->type.is_unsigned << 1);
	append_number(out, variable->type.levels);
	for (uint32_t level = 0; level < variable->type.levels; level++)
		append_number(out, variable->type.sizes[level]);
}

static struct built_variable variable_decode(struct byte_reader *in)
{
	struct built_variable variable = { .name = get_string(in) ?: "" };
	variable.line = get_u32(in);
	uint64_t kind = get_up_to(in, 3);
	variable.type.is_floating = kind & 1;
	variable.type.is_unsigned = kind & 2;
	variable.type.levels = get_up_to(in, TYPE_LEVELS);
	for (uint32_t level = 0; level < variable.type.levels; level++)
		variable.type.sizes[level] = get_number(in);
	return variable;
}

static void file_encode(byte_buffer *out, const struct built_file *file)
{
	append_string(out, file->path);
	append_number(out, file->digest);
	append_number(out, file->was_current | file->has_md5 << 1);
	for (size_t at = 0; file->has_md5 && at < MD5_BYTES; at++)
		append_number(out, file->md5[at]);
	append_number(out, file->code.count);
	uint32_t line = 0;
	vec_each(position, &file->code) {
		append_number(out, position->line - line);
		append_number(out, (uint64_t)position->column << 1 | position->is_empty);
		line = position->line;
	}
	append_number(out, file->variables.count);
	vec_each(variable, &file->variables)
		variable_encode(out, variable);
}

static struct built_file file_decode(struct byte_reader *in)
{
	struct built_file file = { .path = get_string(in) ?: "" };
	file.digest = get_number(in);
	uint64_t flags = get_number(in);
	file.was_current = flags & 1;
	file.has_md5 = flags & 2;
	for (size_t at = 0; file.has_md5 && at < MD5_BYTES; at++)
		file.md5[at] = get_up_to(in, UINT8_MAX);
	uint32_t line = 0;
	for (uint64_t left = get_number(in); left && !in->bad; left--) {
		line += get_up_to(in, UINT32_MAX - line);
		uint64_t column = get_up_to(in, (uint64_t)UINT32_MAX << 1 | 1);
		vec_push(&file.code, (struct code_position){ line, column >> 1, column & 1 });
	}
	for (uint64_t left = get_number(in); left && !in->bad; left--)
		vec_push(&file.variables, variable_decode(in));
	return file;
}

void unit_build_encode(byte_buffer *out, const struct unit_build *build)
{
	append_number(out, LOOP_PACKET_BUILD);
	append_string(out, build->path);
	append_string(out, build->directory);
	append_string(out, build->producer);
	append_string(out, build->flags);
	append_number(out, build->linked_at);
	append_number(out, build->is_fortran | build->has_moved << 1);
	append_number(out, build->macros.count);
	vec_each(macro, &build->macros)
		append_string(out, *macro);
	append_number(out, build->files.count);
	vec_each(file, &build->files)
		file_encode(out, file);
	append_number(out, build->loops.count);
	vec_each(loop, &build->loops)
		append_number(out, *loop);
}

bool unit_build_decode(struct byte_reader *in, struct unit_build *ret)
{
	*ret = (struct unit_build){ .path = get_string(in) ?: "" };
	ret->directory = get_string(in) ?: ".";
	ret->producer = get_string(in);
	ret->flags = get_string(in);
	ret->linked_at = get_up_to(in, INT64_MAX / 2);
	uint64_t flags = get_number(in);
	ret->is_fortran = flags & 1;
	ret->has_moved = flags & 2;
	for (uint64_t left = get_number(in); left && !in->bad; left--)
		vec_push(&ret->macros, get_string(in) ?: "");
	for (uint64_t left = get_number(in); left && !in->bad; left--)
		vec_push(&ret->files, file_decode(in));
	for (uint64_t left = get_number(in); left && !in->bad; left--)
		vec_push(&ret->loops, get_u32(in));
	return !in->bad;
}

void unit_build_free(struct unit_build *build)
{
	vec_each(file, &build->files) {
		vec_free(&file->code);
		vec_free(&file->variables);
	}
	vec_free(&build->macros);
	vec_free(&build->files);
	vec_free(&build->loops);
}
