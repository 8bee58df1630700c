#include "cli/saved_run.h"

#include "analysis/whatif/nest.h"
#include "cli/saved_traces.h"
#include "core/text.h"
#include "core/utf8.h"
#include "events/packet_queue.h"

enum { MOST_LISTED = 8 };

static struct ph_error *pass_on(struct event_sink *sink, const struct event *event)
{
	struct saved_run *run = (struct saved_run *)sink;
	struct event_sink *sinks[] = { analysis_sink(run->analysis), run->sample_queue,
		                       run->timeline ? timeline_sink(run->timeline) : NULL };
	struct ph_error *err = NULL;
	run->has_fragments |= event->kind == EVENT_PACKET && event->packet.topic == TOPIC_FRAGMENTS;
	if (run->parts & SAVED_NESTS && event->kind == EVENT_PACKET && event->packet.topic == TOPIC_LOOPS)
		nest_reader_add(&run->nests, &event->packet);
	for (size_t at = 0; !err && at < ARRAY_LENGTH(sinks); at++)
		err = sinks[at] ? sinks[at]->accept(sinks[at], event) : NULL;
	return err;
}

struct ph_error *saved_run_read(const struct options *options, unsigned parts, struct saved_run *ret)
{
	*ret = (struct saved_run){ { pass_on },
		                   options->operands[0],
		                   parts,
		                   analysis_for(options),
		                   .samples = parts & SAVED_SAMPLES ? samples_create() : NULL };
	if (ret->samples && parts & SAVED_BRIEFLY)
		samples_keep_brief(ret->samples);
	unsigned use = parts & SAVED_OBJECTS ? saved_traces_summarise(options->operands, 1, ret->analysis)
	                                     : TRACES_IN_OUTLINE;
	if (parts & SAVED_HISTORY)
		ret->timeline =
			timeline_create(&(struct timeline_options){ .is_saved = use & TRACES_IN_OUTLINE });
	if (ret->samples) // they take as long to load as the rest does to read
		ret->sample_queue = packet_queue_create(samples_sink(ret->samples));
	struct ph_error *err = saved_traces_read(options, options->operands, 1, use, &ret->tee);
	ret->findings = err ? NULL : analysis_finish(ret->analysis);
	if (ret->samples)
		packet_queue_finish(ret->sample_queue);
	if (err)
		return err;
	if (!ret->findings->complete)
		fputs("phtrace: the trace is incomplete; phtrace report says why\n", stderr);
	if (ret->samples && ret->samples->is_damaged)
		fputs("phtrace: a sample of iterations is malformed; what follows it was left out\n", stderr);
	return NULL;
}

void saved_run_close(struct saved_run *run)
{
	nest_reader_free(&run->nests);
	timeline_destroy(run->timeline);
	samples_destroy(run->samples);
	analysis_destroy(run->analysis);
}

static void make_printable(char **text)
{
	char *printable = *text ? utf8_printable(*text, true) : NULL;
	free(*text);
	*text = printable;
}

struct ph_error *error_made_printable(struct ph_error *err)
{
	if (err) {
		make_printable(&err->message);
		make_printable(&err->hint);
	}
	return err;
}

static bool is_in_file(const struct loop_record *about, const char *file)
{
	file += strncmp(file, "./", 2) ? 0 : 2;
	return !*file || ends_with_path(about->place.file, file) || ends_with_path(about->path, file) ||
	       (about->place.file && ends_with_path(file, about->place.file));
}

static struct ph_error *list_loops(const struct loop_findings *loops, struct ph_error *err)
{
	loop_records sorted = loops_by_cost(loops);
	char *list = ph_strdup("");
	for (size_t at = 0; at < ph_min(sorted.count, MOST_LISTED); at++) {
		char *longer = ph_format("%s %s:%u", list, sorted.items[at].place.file ?: "?",
		                         sorted.items[at].place.line);
		free(list);
		list = longer;
	}
	ph_error_hint(err, "the %s are:%s", sorted.count > MOST_LISTED ? "costliest loops" : "loops", list);
	free(list);
	vec_free(&sorted);
	return err;
}

static struct ph_error *find_at(const struct loop_findings *loops, const char *place, const char *file,
                                unsigned line, uint32_t *ret)
{
	const struct loop_record *found = NULL;
	vec_each(loop, &loops->loops) {
		if (loop->about.place.line != line || !is_in_file(&loop->about, file))
			continue;
		if (found && found->place.file != loop->about.place.file)
			return ph_error_hint(ph_error_new("both %s and %s have a loop on line %u",
			                                  found->place.file ?: "?",
			                                  loop->about.place.file ?: "?", line),
			                     "give -loop more of the file's name");
		found = found ?: &loop->about;
	}
	if (!found)
		return list_loops(loops, ph_error_new("no loop that ran begins at %s", place));
	*ret = found->id;
	return NULL;
}

struct ph_error *saved_run_find_loop(const struct saved_run *run, const char *place, uint32_t *index_ret)
{
	const struct loop_findings *loops = run->findings->loops;
	if (!loops || !loops->loops.count)
		return ph_error_hint(ph_error_new("%s has no loops", run->path),
		                     "save them with: phtrace -loops -o FILE -- PROG");
	if (!place)
		return list_loops(loops, ph_error_new("name a loop with -loop SRC:LINE"));
	const char *colon = strrchr(place, ':');
	unsigned line;
	struct ph_error *err = parse_count("the line of -loop", colon ? colon + 1 : place, INT32_MAX, &line);
	if (err)
		return list_loops(loops, err);
	char *file = ph_format("%.*s", colon ? (int)(colon - place) : 0, place);
	err = find_at(loops, place, file, line, index_ret);
	free(file);
	return err;
}

struct ph_error *saved_run_find_object(const struct saved_run *run, const char *name,
                                       const struct object_finding **ret)
{
	char *list = ph_strdup("");
	*ret = NULL;
	vec_each(object, &run->findings->objects) {
		const char *own = object->about.name ?: "?";
		char *qualified = ph_format("%s::%s", object->about.place.function ?: "", own);
		if (!*ret && (!strcmp(name, own) || !strcmp(name, qualified)))
			*ret = object;
		free(qualified);
		if (object < run->findings->objects.items + MOST_LISTED) {
			char *longer = ph_format("%s %s", list, own);
			free(list);
			list = longer;
		}
	}
	struct ph_error *err =
		*ret ? NULL
		     : ph_error_hint(ph_error_new("the trace has no object named \"%s\"", name),
	                             "the busiest are:%s", *list ? list : " none");
	free(list);
	return err;
}
