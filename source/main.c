// phtrace-source: says what the source text of a unit's loops shows. See docs/internals/source.md.
#include <errno.h>
#include <getopt.h>
#include <malloc.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "core/text.h"
#include "core/words.h"
#include "source/c/unit.h"
#include "source/config/paths.h"
#include "source/config/search.h"
#include "source/fortran/statements.h"
#include "source/fortran/unit.h"
#include "source/nests/answer.h"

static const char usage[] =
	"usage: phtrace-source [-packets] [-build] [-known] [-directory DIR] [-headers DIR]... "
	"[-flag OPTION]... [-linked UNIT]... UNIT [[cold:|warm:][held:]FILE:LINE:COLUMN]...\n";

struct arguments {
	struct unit_request request;
	struct unit_build build;
	place_list places;
	VEC(struct nest_question) questions; // they follow the build
	bool wants_packets, flags_are_given;
};

static bool take_prefix(const char **text, const char *prefix)
{
	bool has_it = starts_with(*text, prefix);
	*text += has_it ? strlen(prefix) : 0;
	return has_it;
}

static bool parse_place(const char *text, struct loop_place *ret)
{
	ret->is_cold = take_prefix(&text, "cold:");
	ret->is_warm = take_prefix(&text, "warm:");
	ret->is_held = take_prefix(&text, "held:");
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
	ret->path = path_resolved(path);
	return true;
}

static bool read_build(struct arguments *arguments)
{
	struct unit_build *build = &arguments->build;
	struct byte_reader in = read_to_end(STDIN_FILENO);
	if (get_number(&in) != LOOP_PACKET_BUILD || !unit_build_decode(&in, build))
		return false;
	while (in.at < in.end)
		if (!nest_question_decode(&in, vec_push(&arguments->questions, (struct nest_question){ 0 })))
			return false;
	vec_each(file, &build->files)
		file->path = path_resolved(file->path);
	arguments->request.directory = build->directory;
	arguments->flags_are_given |= build->flags != NULL;
	owned_words flags = words_split(build->flags ?: "", "'\"");
	vec_each(flag, &flags)
		vec_push(&arguments->request.flags, keep(*flag));
	vec_free(&flags);
	return true;
}

static bool parse_options(int argc, char **argv, struct arguments *arguments)
{
	static const struct option rows[] = {
		{ "packets", no_argument, NULL, 'p' },         { "known", no_argument, NULL, 'k' },
		{ "directory", required_argument, NULL, 'd' }, { "headers", required_argument, NULL, 'h' },
		{ "flag", required_argument, NULL, 'f' },      { "linked", required_argument, NULL, 'l' },
		{ "build", no_argument, NULL, 'b' },           { 0 },
	};
	struct unit_request *request = &arguments->request;
	for (int option; (option = getopt_long_only(argc, argv, "", rows, NULL)) != -1;) {
		arguments->wants_packets |= option == 'p';
		arguments->flags_are_given |= option == 'k' || option == 'f';
		if (option == 'd')
			request->directory = optarg;
		else if (option == 'h')
			vec_push(&request->headers, path_resolved(optarg));
		else if (option == 'l')
			vec_push(&request->linked, path_resolved(optarg));
		else if (option == 'f')
			vec_push(&request->flags, optarg);
		else if (option == '?' || (option == 'b' && !read_build(arguments)))
			return false;
	}
	return optind < argc;
}

static bool parse_arguments(int argc, char **argv, struct arguments *arguments)
{
	arguments->request = (struct unit_request){ .directory = ".", .build = &arguments->build };
	if (!parse_options(argc, argv, arguments))
		return false;
	arguments->request.path = path_resolved(argv[optind]);
	arguments->request.directory = path_resolved(arguments->request.directory);
	for (int at = optind + 1; at < argc; at++)
		if (!parse_place(argv[at], vec_push(&arguments->places, (struct loop_place){ 0 })))
			return false;
	vec_each(question, &arguments->questions)
		if (question->place >= arguments->places.count)
			return false;
	return true;
}

static void write_and_free(byte_buffer *packet)
{
	byte_buffer size = { 0 };
	append_number(&size, packet->count);
	fwrite(size.items, 1, size.count, stdout);
	fwrite(packet->items, 1, packet->count, stdout);
	vec_free(packet);
	vec_free(&size);
}

static void write_packet(const struct loop_source *source)
{
	byte_buffer packet = { 0 };
	loop_source_encode(&packet, source);
	write_and_free(&packet);
}

static void write_answers(const struct errand *errand, const struct reading *reading)
{
	size_t count = ((const struct nest_inquiry *)errand->subject)->count;
	fflush(stdout);
	const struct nest_answer *answers = nests_answer(errand, reading);
	for (size_t at = 0; at < count; at++) {
		byte_buffer packet = { 0 };
		nest_answer_encode(&packet, &answers[at]);
		write_and_free(&packet);
	}
}

static void write_facts(const struct arguments *arguments, const struct reading *reading)
{
	const place_list *places = reading->failure ? &arguments->places : &reading->places;
	for (size_t at = 0; at < places->count; at++) {
		struct loop_source source = reading->failure
		                                    ? (struct loop_source){ .unread = reading->failure }
		                                    : *reading->facts.items[at];
		source.loop = at;
		if (arguments->wants_packets)
			write_packet(&source);
		else
			print_loop_source(&places->items[at], &source, stdout);
	}
}

int main(int argc, char **argv)
{
	static struct arguments arguments;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	mallopt(M_TRIM_THRESHOLD, -1); // the next loop's study needs what the last one has freed
	if (!parse_arguments(argc, argv, &arguments)) {
		fputs(usage, stderr);
		return 2;
	}
	if (access(arguments.request.path, R_OK) != 0) {
		fprintf(stderr, "cannot read %s: %s\n", arguments.request.path, strerror(errno));
		return 1;
	}
	struct compilation compilation = compilation_of(&arguments.request, arguments.flags_are_given);
	bool is_fortran = arguments.build.is_fortran || fortran_is_source(arguments.request.path);
	front_end *read = is_fortran ? fortran_read_unit : c_read_unit;
	struct nest_inquiry inquiry = { read, &compilation, arguments.questions.items,
		                        arguments.questions.count };
	struct errand errand = { nests_answer_early, .subject = &inquiry };
	struct reading reading = search_readings(read, &compilation, &arguments.places, &errand);
	write_facts(&arguments, &reading);
	if (arguments.questions.count)
		write_answers(&errand, &reading);
	bool has_failed = reading.failure && !arguments.places.count;
	if (has_failed)
		fprintf(stderr, "%s\n", reading.failure);
	return has_failed || fflush(stdout) != 0;
}
