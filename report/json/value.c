#include "report/json/value.h"

#include <errno.h>

#include "core/memory.h"
#include "core/utf8.h"

// Given valid UTF-8, jansson fails only for lack of memory.
void json_put(json_t *object, const char *key, json_t *value)
{
	if (json_object_set_new(object, key, value))
		ph_out_of_memory();
}

void json_append(json_t *array, json_t *value)
{
	if (json_array_append_new(array, value))
		ph_out_of_memory();
}

void json_put_number(json_t *object, const char *key, uint64_t number)
{
	json_put(object, key, json_integer((json_int_t)number));
}

void json_put_place(json_t *object, const struct source_place *place)
{
	json_put(object, "function", json_text_or_null(place->function));
	json_put(object, "file", json_text_or_null(place->file));
	json_put(object, "line", json_number_or_null(place->line));
}

json_t *json_number_or_null(uint64_t number)
{
	return number ? json_integer((json_int_t)number) : json_null();
}

json_t *json_text_or_null(const char *text)
{
	if (!text)
		return json_null();
	char *valid = utf8_repaired(text);
	json_t *string = json_string(valid);
	free(valid);
	return string;
}

struct ph_error *json_write(json_t *json, const char *what, FILE *out)
{
	// In one piece, since `out` may be unbuffered. ASCII, so that no C1 control reaches a terminal.
	char *text = json_dumps(json, JSON_INDENT(1) | JSON_ENSURE_ASCII);
	json_decref(json);
	if (!text)
		ph_out_of_memory();
	bool failed = fputs(text, out) == EOF || fputc('\n', out) == EOF || fflush(out);
	struct ph_error *err = failed ? ph_error_os(errno, "cannot write the %s", what) : NULL;
	free(text);
	return err;
}
