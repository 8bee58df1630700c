// One self-contained page. The target's strings reach it only as JSON and as escaped text, and its script
// puts them into the document only as text nodes.
#include <errno.h>

#include "core/utf8.h"
#include "report/balance.h"
#include "report/html/parts.h"

// What a part leaves of its share goes to the next. With the script, all stays under 10 MB.
enum {
	BALANCE_BYTES = 1500000,
	LAUNCH_BYTES = 500000,
	PLAN_BYTES = 100000,
	REPORT_BYTES = 2000000,
	SOURCE_BYTES = 1200000,
	PLOT_BYTES = 1600000,
	NEST_BYTES = 2600000,
	MOST_PLOTS = 100,
};

// assets.S
extern const char html_style[], html_script[];

struct stream {
	FILE *out;
	char *text;
	size_t size;
};

static FILE *stream_open(struct stream *stream)
{
	if (!(stream->out = open_memstream(&stream->text, &stream->size)))
		ph_out_of_memory();
	return stream->out;
}

/** Writes and frees it. False if the budget has no room. */
static bool stream_put(struct stream *stream, size_t *budget, FILE *out)
{
	if (fclose(stream->out))
		ph_out_of_memory();
	bool fits = stream->size <= *budget;
	if (fits)
		*budget -= fwrite(stream->text, 1, stream->size, out);
	free(stream->text);
	return fits;
}

/** Nothing in a script element may look like a tag or a comment. */
static int put_json_piece(const char *piece, size_t size, void *out)
{
	for (size_t at = 0; at < size; at++)
		if (piece[at] == '<')
			fputs("\\u003c", out);
		else
			fputc_unlocked(piece[at], out);
	return 0;
}

static size_t string_bytes(const char *text)
{
	size_t bytes = strlen("\"\"");
	for (; *text; text++)
		bytes += *text == '<' || (unsigned char)*text < ' ' ? strlen("\\u003c")
		                                                    : 1U + (*text == '"' || *text == '\\');
	return bytes;
}

size_t json_bytes(const json_t *json)
{
	enum { LONGEST_REAL = 24, LONGEST_WORD = 5 };
	if (json_is_string(json))
		return string_bytes(json_string_value(json));
	if (json_is_integer(json))
		return snprintf(NULL, 0, "%" JSON_INTEGER_FORMAT, json_integer_value(json));
	if (!json_is_array(json) && !json_is_object(json))
		return json_is_real(json) ? LONGEST_REAL : LONGEST_WORD;
	size_t bytes = strlen("[]");
	const char *key;
	json_t *value;
	for (size_t at = 0; at < json_array_size(json); at++)
		bytes += json_bytes(json_array_get(json, at)) + strlen(",");
	json_object_foreach((json_t *)json, key, value) bytes +=
		string_bytes(key) + json_bytes(value) + strlen(":,");
	return bytes;
}

json_t *json_if_affordable(json_t *json, size_t *budget)
{
	size_t bytes = json ? json_bytes(json) : 0;
	if (bytes > *budget) {
		json_decref(json);
		return NULL;
	}
	*budget -= bytes;
	return json;
}

json_t *json_taken_text(char *text)
{
	json_t *json = json_text_or_null(text);
	free(text);
	return json;
}

/** Marks that reorder or hide text would mislead a reader, even in a text node. */
static void make_printable(json_t *json)
{
	const char *key;
	json_t *value;
	if (json_is_string(json)) {
		char *printable = utf8_printable(json_string_value(json), true);
		json_string_set(json, printable);
		free(printable);
	}
	for (size_t at = 0; at < json_array_size(json); at++)
		make_printable(json_array_get(json, at));
	json_object_foreach(json, key, value) make_printable(value);
}

static void put_balance(const struct exhibit *exhibit, size_t *budget, FILE *out)
{
	struct stream stream;
	fputs("<template id=\"balance-part\">", out);
	balance_put_section(exhibit->balance, stream_open(&stream));
	if (!stream_put(&stream, budget, out))
		fputs("<p>The picture did not fit in this page; phtrace balance -html makes one of its "
		      "own.</p>",
		      out);
	fputs("</template>\n", out);
}

static bool put_plot(const struct exhibit *exhibit, const struct object_finding *object, size_t *budget,
                     FILE *out)
{
	struct stream stream;
	fprintf(stream_open(&stream), "<template id=\"plot-%td\">",
	        object - exhibit->findings->objects.items);
	put_history_svg(exhibit->timeline, object, stream.out);
	fputs("</template>\n", stream.out);
	return stream_put(&stream, budget, out);
}

static void put_plots(const struct exhibit *exhibit, size_t *budget, FILE *out)
{
	const struct findings *findings = exhibit->findings;
	if (exhibit->object)
		put_plot(exhibit, exhibit->object, budget, out);
	for (size_t at = 0; at < ph_min(findings->objects.count, MOST_PLOTS); at++)
		if (&findings->objects.items[at] != exhibit->object &&
		    !put_plot(exhibit, &findings->objects.items[at], budget, out))
			break;
}

static void put_data(const struct exhibit *exhibit, FILE *out)
{
	json_t *data = json_object();
	size_t budget = BALANCE_BYTES;
	if (exhibit->balance)
		put_balance(exhibit, &budget, out);
	budget += LAUNCH_BYTES;
	json_put(data, "launches", launches_part(exhibit->findings, &budget));
	budget += PLAN_BYTES;
	json_put(data, "plan", plan_part(exhibit->findings, &budget, out));
	budget += REPORT_BYTES;
	json_put(data, "report", report_part(exhibit, &budget));
	budget += SOURCE_BYTES;
	json_put(data, "sources", sources_part(exhibit->findings, &budget));
	budget += PLOT_BYTES;
	put_plots(exhibit, &budget, out);
	budget += NEST_BYTES;
	json_put(data, "nests", nests_part(exhibit, &budget));
	json_put(data, "chosenLoop", exhibit->loop == NO_LOOP ? json_null() : json_integer(exhibit->loop));
	make_printable(data);
	fputs("<script type=\"application/json\" id=\"data\">", out);
	json_dump_callback(data, put_json_piece, out, JSON_COMPACT);
	fputs("</script>\n", out);
	json_decref(data);
}

struct ph_error *export_html(const struct exhibit *exhibit, FILE *out)
{
	fprintf(out,
	        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
	        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
	        "'unsafe-inline'; script-src 'unsafe-inline'\">\n"
	        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	        "<title>phtrace</title>\n<style>\n%s</style>\n</head>\n<body>\n"
	        "<noscript>This page needs JavaScript. phtrace report gives the findings as "
	        "text.</noscript>\n",
	        html_style);
	put_data(exhibit, out);
	fprintf(out, "<script>\n\"use strict\";\n%s</script>\n</body>\n</html>\n", html_script);
	return fflush(out) || ferror(out) ? ph_error_os(errno, "cannot write the page") : NULL;
}
