// The hints as SARIF 2.1.0, which code hosts and editors show beside the source.
#include <ctype.h>

#include "analysis/hints/hints.h"
#include "report/json/value.h"
#include "report/report.h"

// Code hosts and editors take this name for the top of the checkout.
#define SOURCE_ROOT "%SRCROOT%"

static json_t *holding(const char *key, json_t *value)
{
	json_t *json = json_object();
	json_put(json, key, value);
	return json;
}

static json_t *list_of(json_t *value)
{
	json_t *list = json_array();
	json_append(list, value);
	return list;
}

static json_t *message(const char *text)
{
	return holding("text", json_text_or_null(text));
}

/** A relative path stays relative. */
static json_t *uri_of(const char *path)
{
	char *uri = ph_calloc(sizeof("file://") + 3 * strlen(path), 1);
	char *end = stpcpy(uri, *path == '/' ? "file://" : "");
	for (const unsigned char *at = (const unsigned char *)path; *at; at++)
		end += sprintf(end, (isascii(*at) && isalnum(*at)) || strchr("/-._~", *at) ? "%c" : "%%%02X",
		               *at);
	json_t *json = json_string(uri);
	free(uri);
	return json;
}

static json_t *artifact(const char *path)
{
	json_t *json = holding("uri", uri_of(path));
	if (*path != '/')
		json_put(json, "uriBaseId", json_string(SOURCE_ROOT));
	return json;
}

static json_t *location(const struct source_place *place)
{
	json_t *json = json_object();
	if (place->file) {
		json_t *physical = holding("artifactLocation", artifact(place->file));
		if (place->line)
			json_put(physical, "region", holding("startLine", json_integer(place->line)));
		json_put(json, "physicalLocation", physical);
	}
	if (place->function) {
		json_t *logical = holding("fullyQualifiedName", json_text_or_null(place->function));
		json_put(logical, "kind", json_string("function"));
		json_put(json, "logicalLocations", list_of(logical));
	}
	return json;
}

/** Brackets would make a link, and braces a placeholder. */
static char *escaped(const char *text)
{
	char *result = ph_calloc(2 * strlen(text) + 1, 1), *end = result;
	for (; *text; text++) {
		if (strchr("[]{}", *text))
			*end++ = strchr("[]", *text) ? '\\' : *text;
		*end++ = *text;
	}
	return result;
}

static json_t *result_message(const struct hint *hint)
{
	char *name = escaped(hint->object->about.name ?: "?");
	char *text = ph_format("%s %s: %s.", name, hint->reason, hint->advice);
	json_t *json = message(text);
	free(text);
	free(name);
	return json;
}

static json_t *result(const struct hint *hint)
{
	size_t index = 0;
	while (hint_kind_at(index) != hint->kind)
		index++;
	json_t *json = holding("ruleId", json_string(hint->kind->id));
	json_put_number(json, "ruleIndex", index);
	json_put(json, "level", json_string("note"));
	json_put(json, "message", result_message(hint));
	json_put(json, "rank", json_real(100.0 * (double)hint->score / HINT_FULL_SCORE));
	json_put(json, "locations", list_of(location(&hint->place)));
	if (hint->object->about.place.file) {
		json_t *declaration = location(&hint->object->about.place);
		json_put(declaration, "message", message("The object is declared or allocated here."));
		json_put(json, "relatedLocations", list_of(declaration));
	}
	return json;
}

static json_t *tool(void)
{
	json_t *driver = holding("name", json_string("phtrace")), *rules = json_array();
	for (size_t at = 0; hint_kind_at(at); at++) {
		json_t *rule = holding("id", json_string(hint_kind_at(at)->id));
		json_put(rule, "shortDescription", message(hint_kind_at(at)->summary));
		json_put(rule, "defaultConfiguration", holding("level", json_string("note")));
		json_append(rules, rule);
	}
	json_put(driver, "rules", rules);
	return holding("driver", driver);
}

static json_t *invocation(const struct findings *findings)
{
	json_t *json = holding("executionSuccessful", json_boolean(findings->complete)),
	       *notes = json_array();
	vec_each(warning, &findings->warnings) {
		char *text = escaped(*warning);
		json_append(notes, holding("message", message(text)));
		free(text);
	}
	json_put(json, "toolExecutionNotifications", notes);
	return json;
}

struct ph_error *report_sarif(const struct findings *findings, FILE *out)
{
	json_t *run = holding("tool", tool()), *results = json_array();
	json_put(run, "invocations", list_of(invocation(findings)));
	json_put(run, "originalUriBaseIds",
	         holding(SOURCE_ROOT,
	                 holding("description", message("The folder in which the compiler ran."))));
	vec_each(hint, &findings->hints)
		json_append(results, result(hint));
	json_put(run, "results", results);
	json_t *log = holding("version", json_string("2.1.0"));
	json_put(log, "$schema",
	         json_string("https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
	                     "sarif-schema-2.1.0.json"));
	json_put(log, "runs", list_of(run));
	return json_write(log, "SARIF log", out);
}
