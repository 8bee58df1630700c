#include "events/loop_copy.h"

#include "events/loop_edit.h"

void copy_facts_encode(byte_buffer *out, const struct copy_facts *copy)
{
	append_string(out, copy->name);
	append_number(out, copy->form);
	append_number(out, copy->flags);
	append_string(out, copy->size);
	append_number(out, copy->bytes);
	append_number(out, copy->declaration_end);
	append_number(out, copy->initialiser);
	if (copy->flags & COPY_IS_FORTRAN) {
		append_string(out, copy->home);
		append_string(out, copy->type);
	}
}

struct copy_facts copy_facts_decode(struct byte_reader *in)
{
	struct copy_facts copy = { .name = get_line(in) };
	copy.form = get_up_to(in, COPY_FORMS - 1);
	copy.flags = get_u32(in);
	copy.size = get_line(in);
	copy.bytes = get_number(in);
	copy.declaration_end = get_u32(in);
	copy.initialiser = get_u32(in);
	if (copy.flags & COPY_IS_FORTRAN && !((copy.home = get_line(in)) && (copy.type = get_line(in))))
		reader_fail(in);
	if (!copy.name || copy.initialiser > copy.declaration_end)
		reader_fail(in);
	return copy;
}
