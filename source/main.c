// phtrace-source: says what the source text of a unit's loops shows. docs/patch.md gives its command line.
#include <errno.h>
#include <getopt.h>
#include <unistd.h>

#include "events/unit_build.h"
#include "source/c/unit.h"
#include "source/facts/describe.h"
#include "source/fortran/statements.h"
#include "source/fortran/unit.h"
#include "source/words.h"

typedef VEC(struct loop_place) place_list;

static const char usage[] = "usage: phtrace-source [-packets] [-known] [-directory DIR] [-headers DIR]... "
			    "[-flag OPTION]... UNIT [FILE:LINE:COLUMN]...\n";

static const char *absolute(const char *path)
{
	char *resolved = realpath(path, NULL);
	return resolved ? keep(resolved) : path;
}

static bool parse_place(const char *text, struct loop_place *ret)
{
	char *path = keep(ph_strdup(text));
	unsigned *const numbers[] = { &ret->column, &ret->line };
	for (size_t at = 0; at < ARRAY_LENGTH(numbers); at++) {
		char *colon = strrchr(path, ':'), *end;
		if (!colon)
			return false;
		*colon = 0;
		*numbers[at] = strtoul(colon + 1, &end, 10);
		if (*end || end == colon + 1)
			return false;
	}
	ret->path = absolute(path);
	return true;
}

static bool read_build(struct unit_request *request)
{
	static byte_buffer bytes;
	static struct unit_build build;
	for (int byte; (byte = getchar()) != EOF;)
		vec_push(&bytes, byte);
	struct byte_reader in = { .at = bytes.items, .end = bytes.items + bytes.count };
	if (get_number(&in) != LOOP_PACKET_BUILD || !unit_build_decode(&in, &build))
		return false;
	request->directory = build.directory;
	request->is_fortran = build.is_fortran;
	request->flags_are_given |= build.flags != NULL;
	owned_words flags = words_split(build.flags ?: "", "'\"");
	vec_each(flag, &flags)
		vec_push(&request->flags, keep(*flag));
	vec_free(&flags);
	return true;
}

static bool parse_options(int argc, char **argv, struct unit_request *request, bool *wants_packets)
{
	static const struct option rows[] = {
		{ "packets", no_argument, NULL, 'p' },
		{ "known", no_argument, NULL, 'k' },
		{ "directory", required_argument, NULL, 'd' },
		{ "headers", required_argument, NULL, 'h' },
		{ "build", no_argument, NULL, 'b' },
		{ "flag", required_argument, NULL, 'f' },
		{ 0 },
	};
	for (int option; (option = getopt_long_only(argc, argv, "", rows, NULL)) != -1;) {
		*wants_packets |= option == 'p';
		request->flags_are_given |= option == 'k' || option == 'f';
		if (option == 'd')
			request->directory = optarg;
		else if (option == 'h')
			vec_push(&request->headers, optarg);
		else if (option == 'f')
			vec_push(&request->flags, optarg);
		else if (option == 'b' && !read_build(request))
			return false;
		else if (option == '?')
			return false;
	}
	return optind < argc;
}

static int compare_places(const void *left, const void *right)
{
	const struct loop_place *a = left, *b = right;
	return a->line != b->line ? (a->line > b->line) - (a->line < b->line)
	                          : (a->column > b->column) - (a->column < b->column);
}

static void add_all_loops(const struct unit *unit, const char *path, place_list *places)
{
	const struct file *file = unit_file(unit, path);
	vec_each(function, &unit->functions)
		vec_each(loop, &(*function)->loops)
			if (file && (*loop)->span.file == file)
				vec_push(places, (struct loop_place){ path, (*loop)->span.line,
				                                      (*loop)->span.column });
	vec_sort(places, compare_places);
	for (size_t at = places->count; at-- > 1;)
		if (!compare_places(&places->items[at], &places->items[at - 1]))
			vec_remove(places, at);
}

// Each is flushed, so that what came before a crash or the deadline is not lost.
static void write_packet(const struct loop_source *source)
{
	byte_buffer packet = { 0 }, size = { 0 };
	loop_source_encode(&packet, source);
	append_number(&size, packet.count);
	fwrite(size.items, 1, size.count, stdout);
	fwrite(packet.items, 1, packet.count, stdout);
	fflush(stdout);
	vec_free(&packet);
	vec_free(&size);
}

int main(int argc, char **argv)
{
	static struct unit_request request = { .directory = "." };
	static place_list places;
	bool wants_packets = false, is_valid = parse_options(argc, argv, &request, &wants_packets);
	for (int at = optind + 1; is_valid && at < argc; at++)
		is_valid = parse_place(argv[at], vec_push(&places, (struct loop_place){ 0 }));
	if (!is_valid) {
		fputs(usage, stderr);
		return 2;
	}
	request.path = absolute(argv[optind]);
	request.directory = absolute(request.directory);
	if (access(request.path, R_OK) != 0) {
		fprintf(stderr, "cannot read %s: %s\n", request.path, strerror(errno));
		return 1;
	}
	if (chdir(request.directory) != 0) // the sources may have moved
		request.directory = absolute(".");
	struct unit *unit = request.is_fortran || fortran_is_source(request.path)
	                            ? fortran_read_unit(&request)
	                            : c_read_unit(&request);
	if (!places.count)
		add_all_loops(unit, request.path, &places);
	vec_each(place, &places) {
		struct loop_source source = describe_loop(unit, place);
		source.loop = place - places.items;
		if (wants_packets)
			write_packet(&source);
		else
			print_loop_source(place, &source, stdout);
		loop_source_free(&source);
	}
	if (!places.count && unit->error)
		fprintf(stderr, "%s\n", unit->error);
	return (!places.count && unit->error) || fflush(stdout) != 0;
}
