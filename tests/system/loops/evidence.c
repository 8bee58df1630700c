// Prints what a trace's run says of its loops, before any verdict: a line for each record.
#include <inttypes.h>
#include <stdio.h>

#include "events/file/trace_file.h"
#include "events/loop_run.h"

static VEC(uint32_t) lines; // by loop

static void print_flags(uint32_t flags, const char *const *names)
{
	for (; flags; flags &= flags - 1)
		printf(" %s", names[__builtin_ctz(flags)]);
	putchar('\n');
}

static void print_loop(struct byte_reader *in)
{
	struct loop_record loop;
	if (!loop_record_decode(in, &loop))
		return;
	vec_push(&lines, loop.place.line);
	printf("%u: loop iterations=%" PRIu64 "%s%s doubts=%u\n", loop.place.line, loop.iterations,
	       loop.has_unsure_count ? " unsure" : "", loop.is_unoptimised ? " unoptimised" : "",
	       loop.doubts);
}

static void print_carried(struct byte_reader *in)
{
	static const char *const media[] = { "register", "stack", "static", "heap", "library", "io" };
	static const char *const flags[] = { "exposed",   "across-parts", "step",
		                             "in-callee", "doubtful",     "reloaded",
		                             "stored",    "never-ran",    "thread-local" };
	struct carried_record carried;
	if (!carried_record_decode(in, &carried))
		return;
	printf("%u: carried %s%s@%u %s %s%s distance=%" PRIu64 " %u->%u", lines.items[carried.loop],
	       carried.object ?: "?", carried.member ?: "", carried.declared.line, media[carried.medium],
	       dependence_kind_name(carried.kind), reduction_operator(carried.reduction), carried.distance,
	       carried.source.line, carried.sink.line);
	print_flags(carried.flags, flags);
}

static void print_hidden(struct byte_reader *in)
{
	struct hidden_record hidden;
	if (!hidden_record_decode(in, &hidden))
		return;
	printf("%u: hidden %s@%u", lines.items[hidden.loop], hidden.name ?: "?", hidden.declared.line);
	print_flags(hidden.directions, (const char *const[]){ "read", "written" });
}

static void print_coverage(struct byte_reader *in)
{
	static const char *const flags[] = { "ran",           "skipped", "stored",
		                             "skipped-store", "inlines", "inlined-store" };
	struct coverage_record coverage;
	if (coverage_record_decode(in, &coverage)) {
		vec_each(line, &coverage.lines) {
			printf("%u: line", line->line);
			print_flags(line->flags & ((1U << ARRAY_LENGTH(flags)) - 1), flags);
		}
		vec_each(call, &coverage.calls)
			printf("%u: call %s %s%s\n", call->line, call->callee ?: "?",
			       call->has_run ? "ran" : "skipped", call->is_inlined ? " inlined" : "");
	}
	coverage_record_free(&coverage);
}

static void print_traits(struct byte_reader *in)
{
	static const char *const names[] = { "forks", "sets-float-mode", "reads-float-flags", "uses-errno",
		                             "starts-with-traps" };
	uint32_t traits;
	if (!program_traits_decode(in, &traits))
		return;
	printf("traits");
	print_flags(traits, names);
}

static struct ph_error *print_event(struct event_sink *sink, const struct event *event)
{
	static void (*const printers[])(struct byte_reader *) = {
		[LOOP_PACKET_LOOP] = print_loop,     [LOOP_PACKET_CARRIED] = print_carried,
		[LOOP_PACKET_TRAITS] = print_traits, [LOOP_PACKET_COVERAGE] = print_coverage,
		[LOOP_PACKET_HIDDEN] = print_hidden,
	};
	(void)sink;
	if (event->kind != EVENT_PACKET || event->packet.topic != TOPIC_LOOPS)
		return NULL;
	struct byte_reader in = packet_reader(&event->packet);
	uint64_t kind = get_number(&in);
	if (kind < ARRAY_LENGTH(printers) && printers[kind])
		printers[kind](&in);
	if (in.bad)
		puts("malformed");
	return NULL;
}

int main(int argc, char **argv)
{
	struct ph_error *err = argc == 2 ? trace_read(argv[1], &(struct event_sink){ print_event })
	                                 : ph_error_new("usage: evidence TRACE");
	if (err)
		fprintf(stderr, "%s\n", err->message);
	ph_error_free(err);
	vec_free(&lines);
	return err != NULL;
}
