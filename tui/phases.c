// A phase's letter ties its bands under the plot to its row in the list.
#include "events/figures.h"
#include "tui/history.h"
#include "tui/words.h"

enum { LETTERS = 26, NAME_COLUMNS = 21 };

/** Ranks change from moment to moment, so letters and rows go by the source. */
static bool precedes(const struct phase_finding *a, const struct phase_finding *b)
{
	int order = strcmp(a->place.file ?: "", b->place.file ?: "");
	if (order || a->place.line != b->place.line)
		return order ? order < 0 : a->place.line < b->place.line;
	return a->kind != b->kind ? a->kind < b->kind : a->strict > b->strict;
}

/** The busiest have letters. */
static char letter_of(const struct object_finding *object, const struct phase_finding *phase)
{
	size_t lettered = 0;
	char letter = 'A';
	bool has_one = false;
	vec_each(other, &object->phases)
		if (phase_is_telling(object, other) && lettered++ < LETTERS) {
			letter += precedes(other, phase);
			has_one |= other == phase;
		}
	return has_one ? letter : '*';
}

/** What takes and what gives often go on together, so each has a band. */
static unsigned band_of(const struct phase_finding *phase)
{
	return phase_action(phase->kind) == ACTION_WRITE || phase_action(phase->kind) == ACTION_INSERT;
}

static unsigned bands_of(const struct object_finding *object)
{
	unsigned bands = 0;
	vec_each(phase, &object->phases)
		bands |= (unsigned)phase_is_telling(object, phase) << band_of(phase);
	return bands;
}

int phase_band_count(const struct object_finding *object)
{
	return __builtin_popcount(bands_of(object));
}

size_t phase_list_length(const struct object_finding *object)
{
	size_t count = 0;
	vec_each(phase, &object->phases)
		count += phase_is_telling(object, phase);
	return count;
}

static void put_band(struct pen *pen, const struct object_finding *object, const struct phase_finding *phase,
                     int width)
{
	struct pen band = pen_take(pen, width);
	enum style style = action_style(phase_action(phase->kind));
	const char *name = phase_kind_name(phase->kind);
	band.is_inverted = true;
	pen_put(&band, style, "%c", letter_of(object, phase));
	// Each word that is dropped leaves what the colour does not tell.
	while (name && (int)strlen(name) + 1 > pen_room(&band))
		name = (name = strchr(name, '-')) ? name + 1 : NULL;
	if (name)
		pen_put(&band, style, " %s", name);
	pen_repeat(&band, style, " ", pen_room(&band));
}

static void draw_band(const struct history_pane *pane, const struct object_finding *object, unsigned bands,
                      struct pen pen)
{
	const struct axis *time = &pane->time;
	int width = pen_room(&pen);
	const struct phase_span **owners = ph_calloc(width, sizeof(const struct phase_span *));
	vec_each(span, &pane->spans) {
		if (!(bands & 1U << band_of(span->phase)) || !phase_is_telling(object, span->phase) ||
		    span->end <= time->begin || span->begin >= axis_end(time))
			continue;
		int first = axis_cell(time, ph_max(span->begin, time->begin), width);
		int end = ph_max(axis_cell(time, ph_min(span->end, axis_end(time)), width), first + 1);
		for (int column = first; column < end; column++)
			owners[column] = span;
	}
	for (int column = 0, end = 0; column < width; column = end) {
		while (end < width && owners[end] == owners[column])
			end++;
		if (owners[column])
			put_band(&pen, object, owners[column]->phase, end - column);
		else
			pen_take(&pen, end - column);
	}
	free(owners);
}

void draw_phase_bands(const struct history_pane *pane, const struct object_finding *object, struct area area)
{
	if (area.height < 2) {
		draw_band(pane, object, bands_of(object), pen_at(area, 0));
		return;
	}
	for (int band = 0; band < 2; band++)
		draw_band(pane, object, 1U << band, pen_at(area, band));
}

static void put_phase(struct pen *pen, const struct object_finding *object, const struct phase_finding *phase)
{
	enum style style = action_style(phase_action(phase->kind));
	pen_put(pen, STYLE_PLAIN, "%s", pen->wash ? glyph("▶", ">") : " ");
	pen_put(pen, style, "%c ", letter_of(object, phase));
	pen_cell(pen, style, NAME_COLUMNS, phase_kind_name(phase->kind));
	char *totals = phase_words(phase);
	pen_cell(pen, STYLE_FAINT, ph_min(pen_room(pen) / 3, 20), short_place(&phase->place).text);
	pen_put(pen, STYLE_PLAIN, "%s", totals);
	free(totals);
}

static int by_source(const void *left, const void *right)
{
	const struct phase_finding *a = *(const struct phase_finding *const *)left,
				   *b = *(const struct phase_finding *const *)right;
	return precedes(b, a) - precedes(a, b);
}

void draw_phase_list(const struct history_pane *pane, const struct object_finding *object, struct area area)
{
	struct pen rule = pen_begin_rule(area_take_top(&area, 1), "Phases");
	VEC(const struct phase_finding *) shown = { 0 };
	for (int wants_current = 1; wants_current >= 0; wants_current--)
		vec_each(phase, &object->phases)
			if (shown.count < (size_t)area.height && phase_is_telling(object, phase) &&
			    history_is_current(pane, phase) == wants_current)
				vec_push(&shown, phase);
	vec_sort(&shown, by_source);
	for (size_t row = 0; row < shown.count; row++) {
		struct pen pen =
			pen_washed(area, (int)row,
		                   history_is_current(pane, shown.items[row]) ? STYLE_SELECTED : STYLE_PLAIN);
		put_phase(&pen, object, shown.items[row]);
	}
	if (!phase_list_length(object))
		pen_put(&rule, STYLE_FAINT, object->phases.count ? "none but by chance " : "none ");
	char *more = ph_format(" %zu more; i lists all ", phase_list_length(object) - shown.count);
	if (shown.count < phase_list_length(object))
		pen_put_last(&rule, STYLE_FAINT, more);
	pen_end_rule(&rule);
	free(more);
	vec_free(&shown);
}
