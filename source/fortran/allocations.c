#include "source/fortran/allocations.h"

#include "source/fortran/statements.h"

/** What follows the opening bracket of an ALLOCATE, perhaps under an IF; or NULL. */
static const char *objects_of(const char *text)
{
	const char *after_test = after_word(text, "if(") ? after_brackets(text + strlen("if")) : NULL;
	text = after_test ?: text;
	const char *objects = is_assignment(text) ? NULL : after_word(text, "allocate(");
	return objects && strstr(objects, "::") ? strstr(objects, "::") + 2 : objects;
}

static void add_names(const char *at, struct allocation_text *ret)
{
	for (const char *end; *after_name(at) != '='; at = end + 1) {
		end = find_outside_brackets(at, ",)");
		bool is_component = find_outside_brackets(at, "%") < end;
		vec_push(&ret->names, ph_format("%.*s", is_component ? 0 : (int)(after_name(at) - at), at));
		if (*end != ',')
			break;
	}
}

bool fortran_allocation_at(const char *path, uint32_t line, struct allocation_text *ret)
{
	statement_texts statements = { 0 };
	unsigned on_line = 0;
	*ret = (struct allocation_text){ 0 };
	statements_read(path, source_form_of(path, NULL), &statements);
	vec_each(statement, &statements) {
		if (statement->line > line || line > statement->last_line || on_line++ ||
		    !objects_of(statement->text))
			continue;
		ret->line = statement->line;
		ret->last_line = statement->last_line;
		add_names(objects_of(statement->text), ret);
	}
	statements_free(&statements);
	return on_line == 1 && ret->names.count;
}

void allocation_text_free(struct allocation_text *text)
{
	vec_each(name, &text->names)
		free(*name);
	vec_free(&text->names);
}
