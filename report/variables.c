#include "report/variables.h"

#include <errno.h>
#include <jansson.h>

#include "analysis/findings.h"
#include "core/memory.h"
#include "core/utf8.h"
#include "events/figures.h"
#include "report/json/value.h"

enum { SCHEMA = 1, COLUMN_GAP = 2, WIDEST_COLUMN = 48 };

struct widths {
	size_t name, type;
};

/** An outsize cell pushes its own row along, rather than widening every row. Names are never cut. */
static size_t widened(size_t width, const char *text)
{
	char *printable = utf8_printable(text, true);
	size_t wanted = utf8_width(printable);
	free(printable);
	return wanted > WIDEST_COLUMN ? width : ph_max(width, wanted);
}

static void put_cell(const char *text, size_t width, FILE *out)
{
	char *printable = utf8_printable(text, true);
	size_t used = utf8_width(printable);
	fprintf(out, "%s%*s", printable, width ? (int)(width - ph_min(used, width) + COLUMN_GAP) : 0, "");
	free(printable);
}

static void put_line(const struct widths *widths, const char *name, const char *type, const char *place,
                     FILE *out)
{
	put_cell(name, widths->name, out);
	put_cell(type, widths->type, out);
	put_cell(place, 0, out);
	fputc('\n', out);
}

static struct ph_error *finish(FILE *out)
{
	return fflush(out) || ferror(out) ? ph_error_os(errno, "cannot write the list of variables") : NULL;
}

struct ph_error *report_variables_text(const struct variable_row *rows, size_t count, FILE *out)
{
	struct widths widths = { widened(0, "NAME"), widened(0, "TYPE") };
	for (size_t i = 0; i < count; i++)
		widths = (struct widths){ widened(widths.name, rows[i].name),
			                  widened(widths.type, rows[i].type) };
	if (count)
		put_line(&widths, "NAME", "TYPE", "PLACE", out);
	else
		fputs("The program's own code has no arrays, vectors or pointers to data.\n", out);
	for (size_t i = 0; i < count; i++) {
		char *place = figure_place(&rows[i].place);
		put_line(&widths, rows[i].name, rows[i].type, place ? place : "-", out);
		free(place);
	}
	return finish(out);
}

static json_t *row_json(const struct variable_row *row)
{
	return json_pack("{so so ss ss so so so}", "name", json_text_or_null(row->name), "type",
	                 json_text_or_null(row->type), "kind", object_kind_name(row->kind), "storage",
	                 storage_name(row->storage), "function", json_text_or_null(row->place.function),
	                 "file", json_text_or_null(row->place.file), "line",
	                 row->place.line ? json_integer(row->place.line) : json_null());
}

struct ph_error *report_variables_json(const struct variable_row *rows, size_t count, FILE *out)
{
	json_t *variables = json_array();
	for (size_t i = 0; i < count; i++)
		json_append(variables, row_json(&rows[i]));
	return json_write(json_pack("{si so}", "schema", SCHEMA, "variables", variables),
	                  "the list of variables", out);
}
