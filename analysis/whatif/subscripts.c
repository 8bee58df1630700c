#include "analysis/whatif/subscripts.h"

#include <inttypes.h>

#include "analysis/catalog.h"

/** "int[4][10][10]", or "double (*)[10][10]", which has one more dimension. */
static bool read_c_type(const char *type, struct subscript_form *ret)
{
	const char *end = type + strlen(type), *open;
	while (end > type && end[-1] == ']' && (open = memrchr(type, '[', end - type)) &&
	       ret->rank + 1 < SUBSCRIPTS_MAX_RANK) {
		ret->length[ret->rank++] = strtoull(open + 1, NULL, 10);
		end = open;
	}
	ret->rank += ret->rank && end - type >= 2 && strncmp(end - 2, "*)", 2) == 0;
	return ret->rank;
}

/** "real(8)(0:99,50)". False if a bound is not known. */
static bool read_fortran_type(const char *type, struct subscript_form *ret)
{
	const char *at = strrchr(type, '(');
	if (!at || at == type || at[-1] != ')')
		return false;
	ret->is_fortran = true;
	for (char *end; *at != ')'; at = end + (*end == '*')) {
		int64_t lower = 1, upper = strtoll(at + 1, &end, 10);
		if (ret->rank == SUBSCRIPTS_MAX_RANK || !*at || (end == at + 1 && *end != '*'))
			return false;
		if (*end == ':') {
			lower = upper;
			upper = strtoll(end + 1, &end, 10);
		}
		ret->lower[ret->rank] = lower;
		ret->length[ret->rank++] = (uint64_t)upper - (uint64_t)lower + 1;
	}
	return true;
}

static bool read_type(const struct event_object *about, struct subscript_form *ret)
{
	*ret = (struct subscript_form){ 0 };
	if (!about->type || !(read_c_type(about->type, ret) || read_fortran_type(about->type, ret)))
		return false;
	for (unsigned at = 0; at + 1 < ret->rank; at++)
		if (!ret->length[at])
			return false;
	ret->length[ret->rank - 1] = 0;
	return about->row_length == ret->length[0];
}

struct subscript_form subscript_form_of(const struct catalog *run, const char *name, uint64_t row_length)
{
	struct subscript_form plain = { 1 + (row_length != 0), .length = { row_length } }, found = { 0 },
			      form;
	for (size_t at = 0; run && at < run->objects.count; at++) {
		const struct event_object *about = &run->objects.items[at]->about;
		if (about->row_length != row_length || strcmp(about->name ?: "", name) != 0)
			continue;
		if (!read_type(about, &form) ||
		    (found.rank && (found.is_fortran != form.is_fortran ||
		                    memcmp(found.lower, form.lower, sizeof(form.lower)) != 0 ||
		                    memcmp(found.length, form.length, sizeof(form.length)) != 0)))
			return plain;
		found = form;
	}
	return found.rank ? found : plain;
}

char *subscripted_name(const char *name, const struct subscript_form *form, uint64_t index)
{
	char *list = ph_strdup("");
	for (unsigned at = 0; at < form->rank; at++) {
		bool is_last = at + 1 == form->rank;
		int64_t subscript =
			(int64_t)((uint64_t)form->lower[at] + (is_last ? index : index % form->length[at]));
		char *longer = form->is_fortran ? ph_format("%s%s%" PRId64, list, at ? "," : "", subscript)
		                                : ph_format("[%" PRId64 "]%s", subscript, list);
		index = is_last ? 0 : index / form->length[at];
		free(list);
		list = longer;
	}
	char *whole = ph_format(form->is_fortran ? "%s(%s)" : "%s%s", name, list);
	free(list);
	return whole;
}
