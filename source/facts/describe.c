#include "source/facts/describe.h"

#include "source/facts/edit.h"
#include "source/facts/recursion.h"
#include "source/facts/shape.h"

// A large unit has many cold loops that each reach most of it. Once they have had their share of the
// visits, the others get few.
enum { VISITS_OF_COLD_LOOPS = 200000 };

static bool starts_at(const struct node *loop, const struct file *file, const struct loop_place *place)
{
	return loop->span.file == file && loop->span.line == place->line &&
	       (!place->column || loop->span.column == place->column);
}

static bool is_inside_another(const struct node *loop, const struct file *file,
                              const struct loop_place *place)
{
	for (const struct node *outer = loop->parent; outer; outer = outer->parent)
		if (outer->kind == NODE_LOOP && starts_at(outer, file, place))
			return true;
	return false;
}

node_list loops_at(const struct unit *unit, const struct file *file, const struct loop_place *place)
{
	node_list loops = { 0 };
	vec_each(function, &unit->functions)
		vec_each(loop, &(*function)->loops)
			if (!(*function)->is_system && (!(*function)->is_dependent || (*function)->error) &&
			    starts_at(*loop, file, place) && !is_inside_another(*loop, file, place))
				vec_push(&loops, *loop);
	return loops;
}

static struct span span_at(const struct file *file, const struct loop_place *place)
{
	size_t at = 0;
	for (unsigned line = 1; line < place->line && at < file->text.size; at++)
		line += file->text.bytes[at] == '\n';
	at += ph_max(place->column, 1) - 1;
	return (struct span){ .file = file, .begin = at, .end = at };
}

static const char *why_not_found(const struct unit *unit, const struct file *file,
                                 const struct loop_place *place)
{
	struct span span = span_at(file, place);
	vec_each(function, &unit->functions)
		if ((*function)->error && span_holds(&(*function)->span, &span))
			return (*function)->error;
	if (unit->is_fortran)
		return "it is no DO loop, nor a plain array expression";
	vec_each(template, &unit->templates)
		if (span_holds(template, &span))
			return "it is in a template, and no instance of that was found";
	return "the source has no loop there; if the compiler had options that select it, give them with "
	       "-cflags";
}

static const char *why_unread(const struct node *loop, const struct node *first)
{
	if (loop->function->error || loop->error)
		return loop->function->error ?: loop->error;
	if (loop->span.begin != first->span.begin)
		return "its line has several loops; give each a line of its own";
	return NULL;
}

static struct loop_source facts_of(struct study *study)
{
	struct loop_source source = { .offset = study->loop->span.begin,
		                      .trusts_library = study->follows_library,
		                      .is_huge = study->touches.count > MOST_NEST_TOUCHES };
	mark_bests(study);
	describe_writes(study, &source);
	describe_obstacles(study, &source);
	describe_shape(study, &source);
	describe_sized_arrays(study, &source);
	describe_edit(study, &source);
	describe_lengths(study, &source);
	return source;
}

static struct loop_source describe_instance(struct node *loop, bool is_cold)
{
	static size_t cold_visits;
	struct study *study = keep_new(struct study);
	study->loop = loop;
	study->is_hurried = is_cold && cold_visits > VISITS_OF_COLD_LOOPS;
	study_loop(study);
	cold_visits += is_cold ? study->visits[false] + study->visits[true] : 0;
	struct loop_source source = { .unread = "it took under 1% of the run, and calls too much code" };
	if (!study->is_hurried || !(study_is_full(study, false) || study_is_full(study, true)))
		source = facts_of(study);
	arena_free(&study->bulk);
	return source;
}

static bool are_same(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

static void merge_written(struct written *into, const struct written *other)
{
	if (into->role != other->role || into->reduction != other->reduction || into->kind != other->kind ||
	    into->distance != other->distance || !are_same(into->step, other->step) ||
	    !are_same(into->element, other->element)) {
		into->role = ROLE_OBSCURE;
		into->reduction = REDUCTION_NONE;
		into->step = into->element = NULL;
	}
	into->write_lines |= other->write_lines;
	into->read_later |= other->read_later;
	into->is_conditional |= other->is_conditional;
	into->is_floating |= other->is_floating;
	into->is_reachable |= other->is_reachable;
	into->alias = into->alias ?: other->alias;
	into->apart_if = are_same(into->apart_if, other->apart_if) ? into->apart_if : NULL;
	into->alias_lines |= other->alias_lines;
	into->has_copy &= other->has_copy && into->is_emptied == other->is_emptied;
	into->is_emptied &= into->has_copy;
	into->is_set_first &= other->is_set_first;
	into->takes_atomics &= other->takes_atomics;
	into->is_fixed &= other->is_fixed;
	into->ends_whole &= other->ends_whole;
	into->is_bypassed |= other->is_bypassed;
	into->may_hold_other_bits |= other->may_hold_other_bits;
	into->size = ph_max(into->size, other->size);
}

static void take_sites(struct loop_source *into, uint32_t row, const struct loop_source *other,
                       uint32_t other_row)
{
	vec_each(site, &other->sites)
		if (site->row == other_row)
			vec_push(&into->sites, *site)->row = row;
}

void merge_loop_sources(struct loop_source *into, struct loop_source *other)
{
	into->obstacle = into->obstacle ? into->obstacle : other->obstacle;
	into->leaving_line = into->leaving_line ? into->leaving_line : other->leaving_line;
	into->shape.packing.element = NULL; // one instance's types may not suit another
	merge_edit(into, other);
	for (size_t at = 0; at < into->lengths.count; at++)
		if (at == other->lengths.count ||
		    !are_same(into->lengths.items[at].text, other->lengths.items[at].text))
			into->lengths.count = at;
	if (into->stack_test && other->stack_test && !strstr(into->stack_test, other->stack_test))
		into->stack_test = keep_format("%s && %s", into->stack_test, other->stack_test);
	into->stack_test = into->stack_test ?: other->stack_test;
	into->open_macro = into->open_macro ?: other->open_macro;
	into->is_counted &= other->is_counted;
	into->hides_writes |= other->hides_writes;
	into->may_alias |= other->may_alias;
	into->trusts_library |= other->trusts_library;
	size_t named = 0, others_named = 0, shared = 0;
	vec_each(written, &into->written)
		named += written->form != WRITTEN_INDIRECT;
	vec_each(written, &other->written) {
		struct written *same = NULL;
		vec_each(known, &into->written)
			if (known->form == written->form && are_same(known->name, written->name))
				same = known;
		others_named += written->form != WRITTEN_INDIRECT;
		shared += same && written->form != WRITTEN_INDIRECT;
		if (same)
			merge_written(same, written);
		else
			same = vec_push(&into->written, *written);
		take_sites(into, same - into->written.items + 1, other, written - other->written.items + 1);
	}
	take_sites(into, 0, other, 0);
	if (!into->obstacle && (shared != named || shared != others_named))
		into->obstacle = "the instances of its template need different clauses";
	loop_source_free(other);
}

uint64_t file_digest(const struct file *file)
{
	static const struct file *last;
	static uint64_t digest;
	if (file != last)
		digest = loop_source_digest(file->text.bytes, file->text.size);
	last = file;
	return digest;
}

struct loop_source describe_loop(struct unit *unit, const struct loop_place *place)
{
	if (unit->error)
		return (struct loop_source){ .unread = unit->error };
	const struct file *file = unit_file(unit, place->path);
	struct text text = file_text(file);
	if (!text.size)
		return (struct loop_source){ .unread = unit->is_fortran
			                                       ? "it is in an included file"
			                                       : "its unit does not include its file; give "
			                                         "the compiler's options with -cflags" };
	if (place->column == WHOLE_FUNCTION)
		return describe_recursion(unit, file, place->line);
	node_list loops = loops_at(unit, file, place);
	struct loop_source source = { .unread = loops.count ? NULL : why_not_found(unit, file, place) };
	for (size_t at = 0; !source.unread && at < loops.count; at++)
		source.unread = why_unread(loops.items[at], loops.items[0]);
	for (size_t at = 0; !source.unread && at < loops.count; at++) {
		struct loop_source instance = describe_instance(loops.items[at], place->is_cold);
		if (at && !instance.unread)
			merge_loop_sources(&source, &instance);
		else
			source = instance;
	}
	if (!loops.count && unit->is_fortran)
		describe_array_statement(unit, file, place, &source);
	else if (!loops.count)
		describe_algorithm(unit, file, place, &source);
	vec_free(&loops);
	source.digest = file_digest(file);
	return source;
}
