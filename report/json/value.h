// report/json/value.h: builds JSON from the target's strings, which may hold any bytes. Nothing here fails.
#pragma once

#include <jansson.h>

#include "events/event.h"

// These two take over `value`.
void json_put(json_t *object, const char *key, json_t *value);
void json_append(json_t *array, json_t *value);
void json_put_number(json_t *object, const char *key, uint64_t number);
/** As "function", "file" and "line". */
void json_put_place(json_t *object, const struct source_place *place);
/** 0 gives null. */
json_t *json_number_or_null(uint64_t number);
json_t *json_text_or_null(const char *text);
/** Takes over `json`, and flushes the stream. `what` names the document in an error. */
struct ph_error *json_write(json_t *json, const char *what, FILE *out);
