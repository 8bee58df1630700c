// report/variables.h: the listing of `phtrace vars`, as aligned columns and as JSON.
// Both flush the stream, and return an error if it could not be written.
#pragma once

#include <stddef.h>

#include "events/event.h"

struct variable_row {
	const char *name, *type;
	struct source_place place;
	enum storage storage;
	enum object_kind kind;
};

struct ph_error *report_variables_text(const struct variable_row *rows, size_t count, FILE *out);
struct ph_error *report_variables_json(const struct variable_row *rows, size_t count, FILE *out);
