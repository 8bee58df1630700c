#include "report/file_kind.h"

#include <regex.h>

#include "events/file/trace_file.h"
#include "events/file/trace_format.h"

enum { HEAD_BYTES = 2048 };

#define SCHEMA "^\\{\n \"schema\": [0-9]+,\n "
#define NARAVIEW_LINE "[^:\n ]+:[RW]:[0-9]+(;[0-9]+)?:[0-9]+\n"

// How each document begins, to the byte. A row must go on matching what earlier releases wrote.
static const struct signature {
	enum file_kind kind;
	const char *pattern;
} signatures[] = {
	{ FILE_REPORT, SCHEMA "\"engine\": \"[a-z]*\",\n \"command\": " },
	{ FILE_REPORT, SCHEMA
	  "\"variables\": \\[(]\n}\n$|\n  \\{\n   \"name\": [^\n]*\n   \"type\": [^\n]*\n   \"kind\")" },
	{ FILE_REPORT, SCHEMA "\"whatif\": \\{\n" },
	{ FILE_REPORT, SCHEMA "\"complete\": (true|false),\n \"warnings\": \\[" },
	{ FILE_REPORT, SCHEMA "\"threads\": [0-9]+,\n \"patched_loops\": " },
	{ FILE_REPORT, "^\\{\"schema\": [0-9]+, \"complete\": true, \"warnings\": \\[], \"play\": " },
	{ FILE_PLAN, SCHEMA "\"plan\": \\{\n  \"version\": [0-9]+,\n  \"algorithm\": " },
	{ FILE_HTML, "^<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n(<meta [^\n]*\n){3}<title>phtrace( "
	             "balance)?</title>\n<style>\n" },
	{ FILE_SVG, "^<svg [^\n]* role=\"img\" font-family=\"sans-serif\" font-size=\"12\" fill=\"#222\">\n"
	            "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n<text " },
	{ FILE_NARAVIEW, "^(" NARAVIEW_LINE ")+[^\n]*$" },
	{ FILE_CHROME, "^\\{\n \"traceEvents\": \\[(\n  \\{\n   \"ph\": \"M\",\n[^}]*"
	               "\\((1 us = 1 access|simulated)\\)\"\n|],\n \"otherData\": \\{\n  \"axis\": \"For "
	               "loops and phases)" },
	{ FILE_SARIF,
	  "^\\{\n \"version\": [^\n]*\n \"\\$schema\": [^\n]*\n \"runs\": \\[\n  \\{\n   \"tool\": \\{\n"
	  "    \"driver\": \\{\n     \"name\": \"phtrace\",\n" },
	{ FILE_DIFF, "^" DIFF_HEADING "--- " },
	{ FILE_CSV, "^record,object,type,kind,file,line,function,count,accesses,[a-z_,]*\r\n" },
};

static bool matches(const char *pattern, const char *text)
{
	regex_t regex;
	if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB) != 0)
		ph_out_of_memory();
	bool is_match = regexec(&regex, text, 0, NULL, 0) == 0;
	regfree(&regex);
	return is_match;
}

enum file_kind file_kind_of(const char *path)
{
	char head[HEAD_BYTES + 1] = "";
	FILE *in = fopen(path, "re");
	if (!in)
		return FILE_OTHER;
	size_t size = fread(head, 1, HEAD_BYTES, in);
	fclose(in);
	if (memcmp(head, TRACE_MAGIC, TRACE_MAGIC_BYTES) == 0)
		return trace_is_plan(path) ? FILE_PLAN : FILE_TRACE;
	for (size_t at = 0; strlen(head) == size && at < ARRAY_LENGTH(signatures); at++)
		if (matches(signatures[at].pattern, head))
			return signatures[at].kind;
	return FILE_OTHER;
}

const char *file_kind_name(enum file_kind kind)
{
	static const char *const names[] = {
		[FILE_OTHER] = "a file of yours",
		[FILE_TRACE] = "a trace",
		[FILE_PLAN] = "a plan",
		[FILE_REPORT] = "a JSON report",
		[FILE_HTML] = "an HTML export",
		[FILE_SVG] = "an SVG export",
		[FILE_NARAVIEW] = "a NaraView log",
		[FILE_CHROME] = "a Chrome export",
		[FILE_SARIF] = "a SARIF export",
		[FILE_CSV] = "a CSV export",
		[FILE_DIFF] = "a diff",
	};
	return names[kind];
}
