#include "tui/source.h"

#include "analysis/whatif/loop_text.h"
#include "events/figures.h"
#include "tui/pager.h"
#include "tui/words.h"

enum { NUMBER_COLUMNS = 5, NOTE_INDENT = NUMBER_COLUMNS + 1, MOST_OBJECTS = 2000 };

struct note {
	uint32_t line;
	size_t rank;
	struct text_line words;
};

struct notes {
	const char *file;
	VEC(struct note) all;
};

static bool is_in_file(const struct source_place *place, const char *file)
{
	return place->file && strcmp(place->file, file) == 0;
}

/** Takes `words` over. */
static void add_note(struct notes *notes, const struct source_place *place, enum style style,
                     const char *label, char *words)
{
	if (!is_in_file(place, notes->file) || !*words) {
		free(words);
		return;
	}
	struct text_line line = {
		ph_format("%s %s: ", glyph("└", "^"), label), style, words, STYLE_FAINT, NOTE_INDENT, false
	};
	vec_push(&notes->all, (struct note){ place->line, notes->all.count, line });
}

static void note_loop(struct notes *notes, const struct loop_finding *loop)
{
	const struct loop_record *about = &loop->about;
	const char *detail = loop->reason ?: loop->is_in_parallel_loop ? NULL : loop->pragma ?: loop->why_no_pragma;
	char *counts = !about->iterations
	                       ? ph_strdup("not counted")
	                       : ph_format("%s of the time, %s",
	                                   figure_share(loop_cycles(loop), loop->run_cycles).text,
	                                   figure_counted(about->iterations, "iteration", "iterations").text);
	add_note(notes, &about->place, verdict_style(loop->verdict), verdict_name(loop->verdict),
	         ph_format("%s%s%s", counts, detail ? "; " : "", detail ?: ""));
	free(counts);
	vec_each(dependence, &loop->dependences) {
		char *words = dependence_words(dependence);
		add_note(notes, &dependence->sink, STYLE_BAD, "carried",
		         ph_format("by the loop at %s: %s", short_place(&about->place).text, words));
		free(words);
	}
}

/** The findings have only the whole object's reads and writes. */
struct line_counts {
	const struct object_finding *object;
	const char *file;
	struct u64_map work; // by line
};

static struct work *work_at(struct line_counts *counts, uint32_t line)
{
	if (!u64_map_get(&counts->work, line))
		u64_map_put(&counts->work, line, ph_new(struct work));
	return u64_map_get(&counts->work, line);
}

static void count_site(void *context, const struct trail_kind *kind, uint64_t accesses)
{
	struct line_counts *counts = context;
	uint64_t elements = (kind->size - 1) / counts->object->about.element_size + 1;
	for (enum action action = ACTION_READ; action <= ACTION_WRITE; action++)
		if (kind->phases && kind->actions & 1U << action && is_in_file(&kind->place, counts->file))
			work_at(counts, kind->place.line)->actions[action].times += accesses * elements;
}

static void note_object(struct notes *notes, struct scene *scene, const struct object_finding *object)
{
	const char *name = object->about.name ?: "?";
	struct line_counts counts = { object, notes->file, { 0 } };
	const struct timeline *timeline = scene_borrow_timeline(scene);
	if (timeline) {
		timeline_each_site(timeline, &object->about, count_site, &counts);
		scene_return_timeline(scene);
	}
	vec_each(line, &object->lines)
		if (is_in_file(&line->place, notes->file))
			work_add(work_at(&counts, line->place.line), &line->work);
	u64_map_each(slot, &counts.work)
		add_note(notes, &(struct source_place){ .file = notes->file, .line = slot->key }, STYLE_TITLE,
		         name, work_words(slot->value));
	u64_map_free(&counts.work, free);
	vec_each(phase, &object->phases)
		if (phase_is_telling(object, phase)) {
			char *totals = phase_words(phase);
			add_note(notes, &phase->place, STYLE_TITLE, name,
			         ph_format("%s, %s", phase_kind_name(phase->kind), totals));
			free(totals);
		}
}

static int by_line(const void *left, const void *right)
{
	const struct note *a = left, *b = right;
	return a->line != b->line ? (a->line > b->line) - (a->line < b->line)
	                          : (a->rank > b->rank) - (a->rank < b->rank);
}

static struct notes notes_for(struct scene *scene, const char *file)
{
	const struct findings *findings = scene->findings;
	struct notes notes = { .file = file };
	if (findings->loops)
		vec_each(loop, &findings->loops->loops)
			note_loop(&notes, loop);
	vec_each(hint, &findings->hints)
		add_note(&notes, &hint->place, STYLE_WARNING, hint->kind->id,
		         ph_format("%s %s; %s", hint->object->about.name ?: "?", hint->reason, hint->advice));
	// While the last event is handled, each object would wait for the lock in vain.
	size_t most = scene->is_final || !scene->feed->is_ending ? MOST_OBJECTS : 0;
	for (size_t at = 0; at < ph_min(findings->objects.count, most); at++)
		note_object(&notes, scene, &findings->objects.items[at]);
	vec_sort(&notes.all, by_line);
	return notes;
}

static void add_code(struct text *text, const struct source_text *source, uint32_t line)
{
	struct text_span span = source_text_span(source, line, line);
	size_t size = span.end - span.begin;
	size -= size && span.begin[size - 1] == '\n';
	vec_push(&text->lines, (struct text_line){ ph_format("%*u ", NUMBER_COLUMNS, line), STYLE_FAINT,
	                                           text_expand_tabs(span.begin, size), .is_code = true });
}

/** Sets `*anchor_ret` as for a pager. */
static struct text annotated(const struct source_text *source, struct scene *scene,
                             const struct source_place *place, size_t *anchor_ret)
{
	struct text text = { 0 };
	struct notes notes = notes_for(scene, place->file);
	size_t next = 0;
	for (uint32_t line = 1, last = source_text_lines(source); line <= ph_max(last, 1); line++) {
		add_code(&text, source, line);
		*anchor_ret = line == place->line ? text.lines.count : *anchor_ret;
		unsigned indent = strspn(vec_last(&text.lines).text, " ");
		for (; next < notes.all.count && (notes.all.items[next].line <= line || line >= last); next++)
			vec_push(&text.lines, notes.all.items[next].words)->indent +=
				ph_min(indent, (unsigned)COLS / 10);
	}
	vec_free(&notes.all);
	return text;
}

static bool read_from(const char *folder, const char *file, struct source_text *ret)
{
	char *path = ph_format("%s/%s", folder, file);
	bool has_read = source_text_read(path, ret);
	free(path);
	return has_read;
}

/** A loop knows where its file was compiled, and whether it has changed. */
static bool read_source(const struct app *app, const char *file, struct source_text *ret, bool *is_stale_ret)
{
	const struct findings *findings = app->scene.findings;
	for (size_t at = 0; findings->loops && at < findings->loops->loops.count; at++) {
		const struct loop_finding *loop = &findings->loops->loops.items[at];
		if (!is_in_file(&loop->about.place, file))
			continue;
		if (source_text_of_loop(loop, ret))
			return true;
		*is_stale_ret =
			loop->about.doubts & DOUBT_STALE_SOURCE || (loop->source && !loop->source->unread);
		if (loop->about.directory && *file != '/' && read_from(loop->about.directory, file, ret))
			return true;
		break;
	}
	const struct file_finding *known = file_named(&findings->profile.files, file);
	if ((known && known->path && source_text_read(known->path, ret)) || source_text_read(file, ret))
		return true;
	char *working_folder = ph_format("/proc/%u/cwd", findings->start.pid);
	bool has_read = *file != '/' && !app->scene.is_final && app->options->subject != TUI_FILE &&
	                read_from(working_folder, file, ret);
	free(working_folder);
	return has_read;
}

void source_open(struct app *app, const struct source_place *place)
{
	struct source_text source = { 0 };
	bool is_stale = false;
	if (!place->file) {
		app_say(app, "Its source file is not known; build it with -g.");
		return;
	}
	if (!read_source(app, place->file, &source, &is_stale)) {
		app_say(app, "Cannot read %s; say where it is with -source-dir.", place->file);
		return;
	}
	size_t anchor = 0;
	char *title = ph_format("%s%s", place->file,
	                        is_stale ? " (changed since the build, so lines may have moved)" : "");
	struct text text = annotated(&source, &app->scene, place, &anchor);
	pager_open(app, title, text)->anchor = anchor;
	source_text_free(&source);
	free(title);
}
