#include "report/text/object.h"

#include "core/utf8.h"
#include "events/figures.h"
#include "report/text/pattern.h"
#include "report/text/picture.h"

enum { HEADING_LINES = 2, MOST_PHASES = 4, SHARE_END = 6, PHASE_PLACE_COLUMN = 56, COUNT_WIDTH = 8 };

static const char *const phase_words[PHASE_KINDS] = {
	[PHASE_READ_FORWARD] = "read forward",   [PHASE_READ_BACKWARD] = "read backward",
	[PHASE_WRITE_FORWARD] = "write forward", [PHASE_WRITE_BACKWARD] = "write backward",
	[PHASE_INSERT_FRONT] = "insert front",   [PHASE_INSERT_BACK] = "insert back",
	[PHASE_DELETE_FRONT] = "delete front",   [PHASE_DELETE_BACK] = "delete back",
};

static void put_place(struct page *page, const struct source_place *place)
{
	char *text = page_place(page, place);
	page_put_within(page, INK_PLAIN, text ?: "(no line)", SIZE_MAX, true);
	free(text);
}

static void put_gap(struct page *page)
{
	page_tab(page, page->column + 2);
}

/** With `all`, text that would be cut goes on a line of its own. */
static void make_room(struct page *page, const char *text)
{
	if (page->style.all && text && utf8_width(text) > page_room(page)) {
		page_end_line(page);
		page_tab(page, SHARE_END + 4);
	}
}

static void put_identity(struct page *page, const struct event_object *about)
{
	char *place = page_place(page, &about->place);
	size_t kept = page->style.all || !place ? 0 : ph_min(utf8_width(place), page->style.width / 3) + 2;
	page_put_within(page, INK_STRONG, about->name ?: "?", page_room(page) - kept, false);
	if (about->type && (page->style.all || page_room(page) >= kept + strlen("  int *"))) {
		put_gap(page);
		make_room(page, about->type);
		page_put_within(page, INK_PLAIN, about->type, page_room(page) - ph_min(kept, page_room(page)),
		                false);
	}
	if (place) {
		put_gap(page);
		make_room(page, place);
		put_place(page, &about->place);
	}
	if (about->place.file && about->place.function && page_room(page) >= strlen(" in main"))
		page_put(page, INK_PLAIN, " in %s", about->place.function);
	page_end_line(page);
	free(place);
}

static void put_extent(struct page *page, const struct object_finding *object)
{
	enum object_kind kind = object->about.kind;
	bool is_list = kind == OBJECT_LINKED;
	if (kind == OBJECT_SCALAR)
		page_put(page, INK_PLAIN, "%s",
		         figure_counted(object->instances, "variable", "variables").text);
	else if (kind == OBJECT_NODES && object->length > 1)
		page_put(page, INK_PLAIN, "up to %s structs at a time", figure_count(object->length).text);
	else if (kind == OBJECT_NODES)
		page_put(page, INK_PLAIN, "1 struct");
	else if (object->instances > 1)
		page_put(page, INK_PLAIN, "%s %s of up to %s", figure_count(object->instances).text,
		         is_list ? "linked lists" : "instances", figure_count(object->length).text);
	else
		page_put(page, INK_PLAIN, "%s%s %s%s", object->about.length_is_bound ? "up to " : "",
		         figure_exact(object->length).text, is_list ? "linked node" : "element",
		         object->length == 1 ? "" : "s");
}

static void put_counts(struct page *page, const struct object_finding *object, uint64_t all_accesses)
{
	page_tab(page, 2);
	page_put(page, INK_PLAIN, "%s, %s (%s of all); ", figure_counted(object->reads, "read", "reads").text,
	         figure_counted(object->writes, "write", "writes").text,
	         figure_share(object_accesses(object), all_accesses).text);
	put_extent(page, object);
	const char *storage = storage_name(object->about.storage);
	if (page_room(page) >= strlen(storage) + 2)
		page_put(page, INK_PLAIN, ", %s", storage);
	page_end_line(page);
}

static bool has_other_operations(const struct object_finding *object)
{
	const struct amount *actions = object->work.actions;
	return object_operations(object) > actions[ACTION_READ].times + actions[ACTION_WRITE].times;
}

static void put_other_operations(struct page *page, const struct object_finding *object)
{
	static const char *const plurals[ACTION_KINDS] = {
		[ACTION_INSERT] = "inserts",  [ACTION_DELETE] = "deletes",
		[ACTION_SEARCH] = "searches", [ACTION_CLEAR] = "clears",
		[ACTION_COPY] = "copies",     [ACTION_REVERSE] = "reverses",
		[ACTION_SORT] = "sorts",      [ACTION_FOR_EACH] = "for-each passes",
	};
	const char *separator = "";
	page_tab(page, 2);
	for (enum action action = ACTION_INSERT; action < ACTION_KINDS; action++) {
		uint64_t times = object->work.actions[action].times;
		if (!times)
			continue;
		page_put(page, INK_PLAIN, "%s%s", separator,
		         figure_counted(times, action_name(action), plurals[action]).text);
		separator = ", ";
	}
	page_end_line(page);
}

static void begin_share_line(struct page *page, uint64_t part, uint64_t whole)
{
	page_put(page, INK_PLAIN, "%*s  ", SHARE_END, figure_share(part, whole).text);
}

static const char *words_of(const struct pattern_part *part)
{
	return part->phase ? phase_words[part->phase->kind] : action_name(part->action);
}

static enum ink ink_of(const struct pattern_part *part)
{
	return part->action == ACTION_READ || part->action == ACTION_SEARCH ? INK_READ : INK_WRITE;
}

static void put_part_place(struct page *page, const struct pattern_part *part)
{
	char *place = page_place(page, part->place);
	put_gap(page);
	page_tab(page, PHASE_PLACE_COLUMN * ph_min(page->style.width, 80) / 80);
	make_room(page, place);
	put_place(page, part->place);
	free(place);
	if (part->phase && part->phase->via && page_room(page) >= strlen(" memcpy"))
		page_put(page, INK_FAINT, " %s", part->phase->via);
}

static void put_phase_shape(struct page *page, const struct pattern_part *part)
{
	if (!part->phase->strict)
		page_put(page, INK_PLAIN, " (relaxed)");
	if (!phase_is_linear(part->phase->kind))
		page_put(page, INK_PLAIN, ", %s%s", part->repeats > 1 ? "up to " : "",
		         figure_count(part->totals->longest).text);
	else if (part->totals->stride)
		page_put(page, INK_PLAIN, ", stride %s", figure_count(part->totals->stride).text);
	else
		page_put(page, INK_PLAIN, ", stride varies");
}

static void put_part(struct page *page, const struct pattern_part *part, uint64_t accesses)
{
	begin_share_line(page, part->accesses, accesses);
	page_put(page, ink_of(part), "%s", words_of(part));
	if (part->phase)
		put_phase_shape(page, part);
	if (part->repeats > 1)
		page_put(page, INK_PLAIN, " %s%s", page->style.unicode ? "×" : "x",
		         figure_count(part->repeats).text);
	put_part_place(page, part);
	page_end_line(page);
}

static void put_pattern(struct page *page, const struct object_finding *object)
{
	struct pattern pattern = pattern_of(object);
	size_t count = pattern.parts.count,
	       shown = page->style.all || count <= MOST_PHASES ? count : MOST_PHASES - 1;
	uint64_t accesses = object_accesses(object), hidden = 0;
	for (size_t at = 0; at < shown; at++)
		put_part(page, &pattern.parts.items[at], accesses);
	for (size_t at = shown; at < count; at++)
		hidden = ph_min(hidden + pattern.parts.items[at].accesses, accesses);
	if (shown < count) {
		begin_share_line(page, hidden, accesses);
		page_put(page, INK_PLAIN, "in %zu more phases", count - shown);
		page_end_line(page);
	}
	if (object->work.upkeep) {
		begin_share_line(page, object->work.upkeep, accesses);
		page_put(page, INK_PLAIN, "in upkeep of links and storage");
		page_end_line(page);
	}
	if (pattern.unexplained) {
		begin_share_line(page, pattern.unexplained, accesses);
		page_put(page, INK_PLAIN, "in no long linear phase");
		page_end_line(page);
	}
	pattern_deinit(&pattern);
}

/** Many accesses of a few elements only make it black. */
static bool has_picture(const struct object_finding *object)
{
	enum { FEW_ELEMENTS = 8, MANY_ACCESSES = 1000 };
	return object_kind_has_index(object->about.kind) &&
	       (object->length >= FEW_ELEMENTS || object_accesses(object) < MANY_ACCESSES);
}

size_t object_detail_lines(const struct object_finding *object)
{
	if (!object_kind_has_index(object->about.kind))
		return HEADING_LINES + has_other_operations(object);
	struct pattern pattern = pattern_of(object);
	size_t lines = HEADING_LINES + ph_min(pattern.parts.count, MOST_PHASES) + (pattern.unexplained != 0);
	pattern_deinit(&pattern);
	return lines + (object->work.upkeep != 0) + has_other_operations(object) +
	       (has_picture(object) ? TEXT_PICTURE_LINES : 0);
}

void put_object_in_words(struct page *page, const struct object_finding *object, uint64_t all_accesses)
{
	put_identity(page, &object->about);
	put_counts(page, object, all_accesses);
	if (has_other_operations(object))
		put_other_operations(page, object);
	if (object_kind_has_index(object->about.kind))
		put_pattern(page, object);
}

void put_object_in_detail(struct page *page, const struct object_finding *object, uint64_t all_accesses)
{
	put_object_in_words(page, object, all_accesses);
	if (has_picture(object))
		put_picture(page, object);
}

struct object_table object_table_for(const struct page *page, const struct object_finding *objects,
                                     size_t count)
{
	size_t names = 0, places = 0, middle = 2 * COUNT_WIDTH + 2 + strlen("100% write backward  ");
	for (const struct object_finding *object = objects; object < objects + count; object++) {
		char *place = page_place(page, &object->about.place);
		names = ph_max(names, strlen(object->about.name ?: "?"));
		places = ph_max(places, strlen(place ?: "(no line)"));
		free(place);
	}
	size_t room = page->style.width - middle, least = ph_min(page->style.width, 80) / 5;
	size_t counts = ph_max(least, ph_min(names, room - ph_min(places, room / 2)));
	return (struct object_table){ counts, counts + 2 * COUNT_WIDTH + 2, counts + middle };
}

void put_object_table_heading(struct page *page, struct object_table table)
{
	page_put(page, INK_FAINT, "%-*s%*s%*s  %-*splace", (int)table.counts, "object", COUNT_WIDTH, "reads",
	         COUNT_WIDTH, "writes", (int)(table.place - table.pattern), "mostly");
	page_end_line(page);
}

/** The kind of phase or operation that has the most accesses, unless more have none. */
void put_main_kind(struct page *page, const struct object_finding *object)
{
	if (!object_kind_has_index(object->about.kind)) {
		page_put(page, INK_PLAIN, "%4s %s", "",
		         object->about.kind == OBJECT_SCALAR ? "one value" : "single structs");
		return;
	}
	struct pattern pattern = pattern_of(object);
	uint64_t by_kind[PHASE_KINDS + ACTION_KINDS] = { 0 }, most = 0;
	const struct pattern_part *leader = NULL;
	vec_each(part, &pattern.parts) {
		uint64_t *sum = &by_kind[part->phase ? part->phase->kind : PHASE_KINDS + part->action];
		*sum += part->accesses;
		if (*sum >= pattern.unexplained && (!leader || *sum > most)) {
			most = *sum;
			leader = part;
		}
	}
	const char *words = leader ? words_of(leader) : "no long phase";
	most = leader ? most : pattern.unexplained;
	if (object->work.upkeep > most) {
		most = object->work.upkeep;
		words = "upkeep";
		leader = NULL;
	}
	page_put(page, INK_PLAIN, "%4s ", figure_share(most, object_accesses(object)).text);
	page_put(page, leader ? ink_of(leader) : INK_PLAIN, "%s", words);
	pattern_deinit(&pattern);
}

size_t object_table_row_lines(struct object_table table, const struct object_finding *object)
{
	return 1 + (utf8_width(object->about.name ?: "?") > table.counts);
}

void put_object_table_row(struct page *page, struct object_table table, const struct object_finding *object)
{
	page_put(page, INK_STRONG, "%s", object->about.name ?: "?");
	if (page->column > table.counts)
		page_end_line(page);
	page_tab(page, table.counts);
	page_put(page, INK_PLAIN, "%*s%*s", COUNT_WIDTH, figure_count(object->reads).text, COUNT_WIDTH,
	         figure_count(object->writes).text);
	page_tab(page, table.pattern);
	put_main_kind(page, object);
	page_tab(page, table.place);
	put_place(page, &object->about.place);
	page_end_line(page);
}
