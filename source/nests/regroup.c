// Distribution, fusion and unrolling: the same headers around other statements.
#include "core/words.h"
#include "source/nests/schedule.h"

enum { MOST_COPIES = 64 };

static bool is_used_after(const struct loop_nest *nest, const item_list *items, size_t first,
                          const struct item *definition)
{
	for (size_t at = first; at < items->count; at++)
		if (item_uses(nest, items->items[at], definition))
			return true;
	return false;
}

static void note_moved(struct schedule *schedule, const struct item *definition)
{
	if (definition->kind == ITEM_STATEMENT)
		vec_push(&schedule->moved, (struct part *)definition->part);
}

/** The body's items from `first` to `end`, with just the definitions that those need. */
static item_list slice(struct schedule *schedule, const item_list *body, size_t first, size_t end)
{
	item_list items = { 0 };
	for (size_t at = end; at--;) {
		struct item *item = body->items[at];
		if (item_is_definition(item) ? !is_used_after(schedule->nest, &items, 0, item) : at < first)
			continue;
		if (at < first)
			note_moved(schedule, item = item_copy(item));
		vec_insert(&items, 0, item);
	}
	return items;
}

/** The loop itself becomes part `kept`, and the others stand beside it. An empty part is left out. */
static void split(struct schedule *schedule, struct item *loop, const size_t *ends, const char *const *names,
                  unsigned count, unsigned kept)
{
	struct route route = route_to(schedule, loop);
	item_list *siblings = body_at(schedule, &route, route.count - 1);
	struct item whole = *loop, *last = NULL;
	size_t place = item_index(siblings, loop);
	vec_remove(siblings, place);
	for (unsigned at = 0; at < count; at++) {
		struct item *part = at == kept ? loop : keep_new(struct item);
		*part = whole;
		part->body = slice(schedule, &whole.body, at ? ends[at - 1] : 0, ends[at]);
		part->level.name = names[at];
		part->level.has_remarks &= at == kept;
		part->has_before &= !last;
		part->has_tail = false;
		if (part->body.count)
			vec_insert(siblings, place++, last = part);
	}
	if (last)
		last->has_tail = whole.has_tail;
}

static bool writes_memory(const struct loop_nest *nest, const struct item *item)
{
	bool does =
		item->kind == ITEM_LOOP || (item->kind == ITEM_STATEMENT && item->part->has_unknown_effects);
	if (item->kind == ITEM_STATEMENT)
		vec_each(touch, &item->part->touches)
			does |= (*touch)->is_write && touch_is_of_memory(nest, *touch);
	return does;
}

static uint32_t first_line(const struct item *item)
{
	return item->kind == ITEM_BINDING ? 0 : part_line(item->part);
}

const char *schedule_distribute(struct schedule *schedule, struct route route, const uint32_t *lines,
                                unsigned count)
{
	struct item *loop = route.loops[route.count - 1];
	VEC(size_t) ends = { 0 };
	string_list names = { 0 };
	for (size_t at = 0; !count && at < loop->body.count; at++)
		if (writes_memory(schedule->nest, loop->body.items[at]))
			vec_push(&ends, at + 1);
	ends.count -= ends.count > 0;
	for (size_t cut = 0, at = 0; cut < count; cut++) {
		while (at < loop->body.count && first_line(loop->body.items[at]) < lines[cut])
			at++;
		vec_push(&ends, at);
	}
	bool has_parts = ends.count && vec_last(&ends) > 0 && ends.items[0] < loop->body.count;
	vec_push(&ends, loop->body.count);
	while (has_parts && names.count < ends.count)
		vec_push(&names,
		         schedule_name(schedule, keep_format("%s.%zu", loop->level.name, names.count + 1),
		                       loop->level.loop));
	if (has_parts)
		split(schedule, loop, ends.items, names.items, ends.count, 0);
	vec_free(&ends);
	vec_free(&names);
	return has_parts ? NULL : keep_format("loop %s has no two statements to set apart", loop->level.name);
}

static bool declares_any(const struct loop_nest *nest, const item_list *items, const char *name)
{
	vec_each(item, items) {
		string_list names = item_declarations(nest, *item);
		if (vec_has_text(&names, name))
			return true;
	}
	return false;
}

static const char *sink(struct schedule *schedule, struct item *definition, struct item *inner)
{
	const struct loop_nest *nest = schedule->nest;
	const char *counter = inner->level.loop->counted->name;
	string_list names = item_declarations(nest, definition);
	if (item_has_word(nest, definition, counter))
		return keep_format("two of its variables are named %s", counter);
	vec_each(name, &names)
		if (declares_any(nest, &inner->body, *name))
			return keep_format("two of its variables are named %s", *name);
	if (definition->guard.count)
		vec_each(item, &inner->body)
			(*item)->guard = sides_joined(definition->guard, (*item)->guard);
	definition->block = 0;
	vec_insert(&inner->body, 0, definition);
	note_moved(schedule, definition);
	return NULL;
}

const char *schedule_make_perfect(struct schedule *schedule, struct item *outer, struct item *inner)
{
	size_t place = item_index(&outer->body, inner);
	bool is_alone = true;
	vec_each(item, &outer->body)
		is_alone &= *item == inner || item_is_definition(*item);
	const char *names[] = { NULL, outer->level.name, NULL };
	for (size_t at = 0; !is_alone && at < ARRAY_LENGTH(names); at += 2)
		names[at] = schedule_name(schedule, keep_format("%s.%s", names[1], at ? "after" : "before"),
		                          outer->level.loop);
	split(schedule, outer, (size_t[]){ place, place + 1, outer->body.count }, names, ARRAY_LENGTH(names),
	      1);
	const char *why = NULL;
	for (size_t at = outer->body.count - 1; at-- && !why;) {
		why = sink(schedule, outer->body.items[at], inner);
		vec_remove(&outer->body, at);
	}
	return why;
}

static bool has_continue(const struct item *item)
{
	bool has = false;
	vec_each(inner, &item->body)
		has |= (*inner)->kind == ITEM_STATEMENT && (*inner)->part->loop &&
		       (*inner)->part->loop->counted->has_continue;
	return has;
}

static bool has_symbol(const struct item *item, const void *symbol)
{
	return item->kind == ITEM_LOOP && item->level.symbol == *(const symbol_id *)symbol;
}

static struct polynomial start_of(const struct level *level)
{
	struct polynomial start = POLYNOMIAL_UNKNOWN;
	int sign = level->is_down ? -1 : 1;
	vec_each(side, &level->sides)
		if (coefficient_of(side, level->symbol) == sign)
			start = polynomial_subtract(polynomial_symbol(level->symbol), scaled(*side, sign));
	return start;
}

static const char *why_not_fusible(const struct loop_nest *nest, const struct item *first,
                                   const struct item *second)
{
	const struct level *a = &first->level, *b = &second->level;
	const struct counted *own = a->loop->counted, *other = b->loop->counted;
	int64_t gap;
	if (a->is_down != b->is_down || a->stride != b->stride || a->copies > 1 || b->copies > 1 ||
	    !polynomial_is_number(polynomial_subtract(start_of(a), start_of(b)), &gap) || gap % a->stride ||
	    !polynomial_is_number(polynomial_subtract(a->origin, b->origin), &gap) || gap % a->stride)
		return keep_format("loops %s and %s do not count alike", a->name, b->name);
	if (own->header.counter->type.size != other->header.counter->type.size ||
	    own->header.counter->type.is_signed != other->header.counter->type.is_signed)
		return keep_format("the counters of loops %s and %s have different types", a->name, b->name);
	if (has_continue(first) || has_continue(second))
		return "an iteration can be cut short, and would then leave out the other loop's";
	if (first->block != second->block || !a->variable != !b->variable)
		return keep_format("loops %s and %s have different variables in scope", a->name, b->name);
	if (item_find(&second->body, has_symbol, &a->symbol) ||
	    (!a->variable && !nest_has_word(nest, text_of_string(own->name), other->name) &&
	     item_has_word(nest, second, own->name)))
		return keep_format("loop %s has another use for %s", b->name, own->name);
	return NULL;
}

/** An atom for the greater of two fixed ends, with a sign of 1, or for the lesser. */
static struct polynomial furthest(struct loop_nest *nest, struct polynomial a, struct polynomial b, int sign)
{
	const char *text = extreme_text(nest, a, b, sign > 0);
	if (!text)
		return POLYNOMIAL_UNKNOWN;
	symbol_id symbol = symbol_add(&nest->study, (struct symbol){ .kind = SYMBOL_INVARIANT });
	nest->values[symbol] = sign * ph_max(sign * value_at(nest, &a, nest->values),
	                                     sign * value_at(nest, &b, nest->values));
	vec_push(&nest->atoms, (struct atom){ text, .symbol = symbol });
	return symbol ? polynomial_symbol(symbol) : POLYNOMIAL_UNKNOWN;
}

/** Sides that hold for both loops, which have one symbol. None if that leaves the end open. */
static polynomial_list hull(struct loop_nest *nest, const struct level *a, const struct level *b,
                            polynomial_list context)
{
	struct polynomial value = polynomial_symbol(a->symbol),
			  ends[2] = { POLYNOMIAL_UNKNOWN, POLYNOMIAL_UNKNOWN };
	polynomial_list sides = { 0 };
	int sign = a->is_down ? -1 : 1;
	bool has_start = false, has_end = false;
	for (size_t at = 0; at < 2; at++)
		vec_each(side, &(at ? b : a)->sides) {
			int64_t factor = sign * coefficient_of(side, a->symbol);
			if (factor == -1)
				ends[at] = plus(polynomial_add(value, scaled(*side, sign)), sign);
			if (!sides_imply(nest, sides_joined(context, (at ? a : b)->sides), *side))
				continue;
			sides = sides_with(sides, *side);
			*(factor > 0 ? &has_start : &has_end) = true;
		}
	struct polynomial end = has_end ? value : furthest(nest, ends[0], ends[1], sign);
	if (!has_start || end.is_unknown)
		return (polynomial_list){ 0 };
	return has_end ? sides : sides_with(sides, plus(scaled(polynomial_subtract(end, value), sign), -1));
}

static bool hides_from(const struct loop_nest *nest, const struct item *declaring, const struct item *other)
{
	string_list names = item_declarations(nest, declaring);
	bool does = declaring->kind == ITEM_STATEMENT && !names.count && part_declares(nest, declaring->part);
	vec_each(name, &names)
		does |= item_has_word(nest, other, *name);
	return does;
}

static void join_bodies(struct schedule *schedule, struct item *first, struct item *second,
                        polynomial_list sides, polynomial_list context)
{
	struct item *const loops[] = { first, second };
	bool needs_blocks = false;
	vec_each(item, &first->body)
		needs_blocks |= hides_from(schedule->nest, *item, second);
	for (size_t at = 0; at < ARRAY_LENGTH(loops); at++) {
		polynomial_list own =
			sides_pruned(schedule->nest, loops[at]->level.sides, sides_joined(context, sides));
		schedule->blocks++;
		vec_each(item, &loops[at]->body) {
			(*item)->guard = sides_joined(sides_joined(loops[at]->guard, own), (*item)->guard);
			(*item)->block = (*item)->block ?: needs_blocks ? schedule->blocks : 0;
		}
	}
	vec_each(item, &second->body)
		vec_push(&first->body, *item);
	first->guard = (polynomial_list){ 0 };
	first->level.sides = sides;
	first->level.axes |= second->level.axes;
	first->level.is_fused = true;
}

// What lay between the two goes before both.
const char *schedule_fuse(struct schedule *schedule, struct route route, struct item *second)
{
	struct loop_nest *nest = schedule->nest;
	struct item *first = route.loops[route.count - 1];
	item_list *siblings = body_at(schedule, &route, route.count - 1);
	polynomial_list context = route_sides(&route, route.count - 1);
	const char *why = why_not_fusible(nest, first, second);
	size_t from = item_index(siblings, first), to = item_index(siblings, second);
	for (size_t at = from + 1; !why && at < to; at++)
		if (hides_from(nest, siblings->items[at], first))
			why = keep_format("line %u declares a name that loop %s uses",
			                  first_line(siblings->items[at]), first->level.name);
	if (why)
		return why;
	struct polynomial value = polynomial_symbol(first->level.symbol);
	item_substitute(second, second->level.symbol, value);
	polynomial_list sides = hull(nest, &first->level, &second->level, context);
	if (!sides.count)
		return keep_format("no loop was found that covers the ranges of both %s and %s",
		                   first->level.name, second->level.name);
	if (!second->level.variable && !nest_has_word(nest, text_of_string(first->level.loop->counted->name),
	                                              second->level.loop->counted->name))
		vec_insert(&second->body, 0, binding_new(second->level.loop, value));
	second->body.items[0]->inherited = second->has_before ? second->part : NULL;
	join_bodies(schedule, first, second, sides, context);
	siblings->items[to] = first;
	vec_remove(siblings, from);
	return NULL;
}

static bool has_unknown_effects(const struct item *item, const void *unused)
{
	(void)unused;
	return item->kind == ITEM_STATEMENT && item->part->has_unknown_effects;
}

const char *schedule_unroll(struct schedule *schedule, struct item *loop, uint32_t copies)
{
	if (has_continue(loop))
		return "an iteration can be cut short, and would then leave out its copies";
	if ((uint64_t)(loop->level.copies ?: 1) * copies > MOST_COPIES)
		return keep_format("at most %d copies of a body are written", MOST_COPIES);
	vec_each(touch, &loop->level.loop->touches)
		if (item_find(&loop->body, has_unknown_effects, NULL) &&
		    touch_is_of_memory(schedule->nest, *touch) &&
		    ((*touch)->path.count ||
		     variable_is_exposed(&schedule->nest->study, path_variable(&(*touch)->path))))
			return keep_format("a call in loop %s may change its bound", loop->level.name);
	loop->level.copies = (loop->level.copies ?: 1) * copies;
	return NULL;
}
