// Gives a rewritten nest's outermost loops that carry nothing to OpenMP's threads.
#include "source/nests/writer.h"

// Starting and joining the threads costs a few thousand.
static const double LEAST_CYCLES = 1e5;

static double thread_items(struct schedule *schedule, const item_list *items, const char *only,
                           struct nest_variant *variant)
{
	double cycles = 0;
	vec_each(each, items) {
		struct item *item = *each;
		if (item->kind != ITEM_LOOP)
			continue;
		bool is_wanted = only ? is_listed(item->level.name, only)
		                      : item_cycles(item) >= LEAST_CYCLES * entries_of(schedule, item);
		item->is_threaded = is_wanted && loop_carries_nothing(schedule, item, variant);
		cycles += item->is_threaded ? item_cycles(item)
		                            : thread_items(schedule, &item->body, only, variant);
		if (!item->is_threaded)
			continue;
		variant->threaded = keep_format("%s%s ", variant->threaded ?: " ", item->level.name);
		variant_add_doubt(variant,
		                  (struct nest_doubt){ NEST_DOUBT_THREADS, part_line(item->level.loop),
		                                       .assumption = "its iterations can run on threads" });
	}
	return cycles;
}

double schedule_thread(struct schedule *schedule, const char *only, struct nest_variant *variant)
{
	return thread_items(schedule, &schedule->items, only, variant);
}

struct clauses {
	const struct writer *writer;
	const struct item *loop;
	string_list *privates;
	bool *is_uneven;
};

static void add_private(const struct clauses *clauses, const char *name)
{
	vec_each(known, clauses->privates)
		if (nest_has_word(clauses->writer->nest, text_of_string(*known), name))
			return;
	vec_push(clauses->privates, name);
}

struct counter_search {
	const struct schedule *schedule;
	const struct variable *counter;
};

static bool declares_counter(const struct item *item, const void *context)
{
	const struct counter_search *search = context;
	return item->kind == ITEM_STATEMENT && part_holds(item->part, search->counter->declaration) &&
	       !statement_is_hoisted(search->schedule, item->part);
}

/** Whether the threads would share the counter of this loop of the text. */
static bool is_declared_outside(const struct clauses *clauses, const struct part *loop)
{
	return clauses->writer->nest->is_fortran ||
	       !(header_declares(loop) ||
	         item_find(&clauses->loop->body, declares_counter,
	                   &(struct counter_search){ clauses->writer->schedule,
	                                             loop->counted->header.counter }));
}

static bool add_clauses(const struct item *item, const void *context)
{
	const struct clauses *clauses = context;
	const struct writer *writer = clauses->writer;
	const struct level *level = &item->level;
	if (item->kind == ITEM_LOOP &&
	    (level->variable ? writer->declares_at_top : is_declared_outside(clauses, level->loop)))
		add_private(clauses, level_variable(level));
	if (item->kind == ITEM_BINDING && is_declared_outside(clauses, item->part))
		add_private(clauses, item->part->counted->name);
	vec_each(side, &level->sides)
		*clauses->is_uneven |=
			side_has(side, clauses->loop->level.strips ?: clauses->loop->level.symbol) &&
			level->symbol != clauses->loop->level.strips;
	vec_each(each, &writer->nest->webs) {
		const struct variable *variable = (*each)->variable;
		if (item->kind == ITEM_STATEMENT && variable && item->part == (*each)->users.items[0] &&
		    !web_is_promoted(writer->schedule, *each) &&
		    !(variable->declaration &&
		      node_is_within(variable->declaration, writer->nest->study.loop)))
			add_private(clauses, variable->name);
	}
	return false;
}

const char *directive_text(const struct writer *writer, const struct item *loop)
{
	string_list privates = { 0 };
	bool is_uneven = false;
	const char *text = writer->nest->is_fortran ? "parallel do" : "parallel for";
	item_find(&loop->body, add_clauses, &(struct clauses){ writer, loop, &privates, &is_uneven });
	vec_each(name, &privates)
		text = keep_format("%s%s%s", text, name == privates.items ? " private(" : ", ", *name);
	text = keep_format("%s%s%s", text, privates.count ? ")" : "", is_uneven ? " schedule(dynamic)" : "");
	vec_free(&privates);
	return text;
}
