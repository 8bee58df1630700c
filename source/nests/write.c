// Writes a schedule's tree. Whatever has not changed keeps its text.
#include "source/nests/writer.h"

enum { USUAL_INDENT = 4 };

/** Items that follow each other in one body. */
struct run {
	struct item *const *items;
	size_t count;
	polynomial_list tested; // the sides of their guards that stand around them already
	bool is_in_block;
};

static void put_run(struct writer *writer, struct scope scope, struct run run, int column);

static struct run run_of(const item_list *items)
{
	return (struct run){ items->items, .count = items->count };
}

static void fail(struct writer *writer, const char *why)
{
	writer->failure = writer->failure ?: why;
}

/** Returns the column of what follows. `remarks` may be NULL. */
static int open_body(struct writer *writer, int column, const struct bracing *bracing,
                     const remark_list *remarks)
{
	bool has_brace = bracing->has_braces && !writer->nest->is_fortran;
	if (has_brace && !bracing->has_lone_brace)
		append_text(writer, " {");
	if (remarks)
		append_remarks(writer, column + bracing->body_column, remarks);
	if (has_brace && bracing->has_lone_brace)
		put_new(writer, column + bracing->brace_column, "{");
	return column + bracing->body_column;
}

static void close_body(struct writer *writer, int column, const struct bracing *bracing,
                       const char *construct)
{
	if (writer->nest->is_fortran)
		put_new(writer, column, "end %s", construct);
	else if (bracing->has_braces)
		put_new(writer, column + (bracing->has_lone_brace ? bracing->brace_column : 0), "}");
}

static int open_scope(struct writer *writer, int column)
{
	put_new(writer, column, writer->nest->is_fortran ? "block" : "{");
	return column + writer->bracing.body_column -
	       (writer->bracing.has_lone_brace ? writer->bracing.brace_column : 0);
}

static void close_scope(struct writer *writer, int column)
{
	put_new(writer, column, writer->nest->is_fortran ? "end block" : "}");
}

static int open_test(struct writer *writer, struct scope *scope, polynomial_list sides, int column)
{
	put_new(writer, column, writer->nest->is_fortran ? "if (%s) then" : "if (%s)",
	        condition_text(*scope, sides));
	scope->sides = sides_joined(scope->sides, sides);
	return open_body(writer, column, &writer->bracing, NULL);
}

/** What stands before the = of its header. */
static const char *declaration_of(const struct writer *writer, const struct level *level)
{
	const char *own = level->loop->counted->declaration;
	if (writer->nest->is_fortran ||
	    (level->variable ? writer->declares_at_top : !header_declares(level->loop)))
		return level_variable(level);
	return !level->variable && !text_has_word(text_of_string(own), "auto")
	               ? own
	               : keep_format("%s %s", level_type(writer->nest, level), level_variable(level));
}

static void put_binding(struct writer *writer, struct scope scope, const struct item *binding, int column)
{
	struct level own = level_of(binding->part);
	scope.has_casts = sums_need_casts(&scope, sides_with((polynomial_list){ 0 }, binding->values[0]));
	put_new(writer, column, "%s = %s%s", declaration_of(writer, &own),
	        sum_text(&scope, binding->values[0]), writer->nest->is_fortran ? "" : ";");
}

static void put_statement(struct writer *writer, const struct part *statement, int column)
{
	const char *text = statement_text(writer->schedule, statement);
	if (!text)
		return fail(writer, keep_format("a macro or a declaration hides a variable on line %u",
		                                part_line(statement)));
	if (*text)
		put_moved(writer, column, text, statement->placing.range.begin);
	(*text ? append_remarks : put_remarks)(writer, column, &statement->placing.after);
}

static bool is_one_statement(const struct writer *writer, const item_list *items)
{
	const struct item *item = items->items[0];
	if (items->count > 1 || item->guard.count || item->block || item->kind == ITEM_BINDING)
		return false;
	return item->kind == ITEM_LOOP ||
	       (item->part->nodes.count == 1 && !part_declares(writer->nest, item->part) &&
	        *(statement_text(writer->schedule, item->part) ?: ""));
}

static struct bracing bracing_for(const struct writer *writer, const struct item *loop)
{
	const struct counted *counted = loop->part->counted;
	struct bracing bracing = counted->bracing;
	bool needs_braces = !writer->nest->is_fortran &&
	                    (!is_one_statement(writer, &loop->body) || loop->level.copies > 1);
	if (counted->is_one_line || (needs_braces && !bracing.has_braces) ||
	    (bracing.body_column <= 0 && counted->is_labelled)) {
		bracing = writer->bracing;
		bracing.has_braces = needs_braces || counted->bracing.has_braces;
	}
	return bracing;
}

static void put_header(struct writer *writer, struct scope scope, struct item *loop, int column)
{
	const struct level *level = &loop->level;
	const struct part *own = level->loop;
	struct header_parts parts = { .is_canonical = true };
	bool is_kept = level_is_original(level) && !own->counted->is_labelled;
	if (!is_kept && (parts = header_parts_of(scope, loop, 0)).refusal)
		return fail(writer, parts.refusal);
	if (loop->is_threaded && !parts.is_canonical)
		fail(writer, "OpenMP cannot take its new header");
	if (loop->is_threaded)
		put_directive(writer, column, directive_text(writer, loop));
	if (is_kept)
		put_moved(writer, column, range_text(writer->nest, own->placing.range),
		          own->placing.range.begin);
	else if (writer->nest->is_fortran)
		put_new(writer, column, "do %s = %s, %s%s", level_variable(level), parts.start, parts.end,
		        strcmp(parts.step, "1") == 0 ? "" : keep_format(", %s", parts.step));
	else
		put_new(writer, column, "for (%s = %s; %s;%s%s)", declaration_of(writer, level), parts.start,
		        parts.test, *parts.step ? " " : "", parts.step);
}

static bool stays_on_its_line(const struct item *loop, const struct bracing *bracing)
{
	const struct item *first = loop->body.items[0];
	return loop->part->counted->is_one_line && !bracing->has_braces && first->kind == ITEM_STATEMENT &&
	       level_is_original(&loop->level) && !first->part->placing.before.count &&
	       !loop->level.loop->placing.after.count;
}

static void put_plain_loop(struct writer *writer, struct scope scope, struct item *loop, int column)
{
	const struct counted *counted = loop->part->counted;
	struct bracing bracing = bracing_for(writer, loop);
	put_header(writer, scope, loop, column);
	if (writer->failure)
		return;
	int inner = open_body(writer, column, &bracing,
	                      loop->level.has_remarks ? &loop->level.loop->placing.after : NULL);
	writer->is_joining = stays_on_its_line(loop, &bracing);
	put_run(writer, scope_within(scope, loop), run_of(&loop->body), inner);
	if (loop->has_tail)
		put_remarks(writer, inner, &counted->tail);
	if (counted->closing.end)
		put_moved(writer, column, range_text(writer->nest, counted->closing), counted->closing.begin);
	else
		close_body(writer, column, &bracing, "do");
	if (loop->has_tail)
		append_remarks(writer, column, &counted->after_end);
}

static bool cannot_be_copied(const struct item *item, const void *nest)
{
	return item->kind == ITEM_STATEMENT && why_not_copied(nest, item->part);
}

static bool declares_names(const struct loop_nest *nest, const item_list *items)
{
	bool does = false;
	vec_each(item, items)
		does |= (*item)->kind == ITEM_BINDING
		                ? header_declares((*item)->part)
		                : (*item)->kind == ITEM_STATEMENT && part_declares(nest, (*item)->part);
	return does;
}

// The counter moves between the copies, so their text is the body's own, whatever macros it has.
static void put_copies(struct writer *writer, struct scope scope, struct item *loop, unsigned copies,
                       int column)
{
	struct header_parts parts = header_parts_of(scope, loop, copies - 1);
	const char *name = level_variable(&loop->level);
	bool is_fortran = writer->nest->is_fortran;
	bool needs_scopes = copies > 1 && !is_fortran && declares_names(writer->nest, &loop->body);
	if (is_fortran)
		put_new(writer, column, "do while (%s)", parts.test);
	else
		put_new(writer, column, "for (; %s; %s)", parts.test, parts.step);
	int inner = open_body(writer, column, &writer->bracing,
	                      copies > 1 ? &loop->level.loop->placing.after : NULL);
	for (unsigned at = 1; at <= copies; at++) {
		put_run(writer, scope_within(scope, loop), run_of(&loop->body),
		        needs_scopes ? open_scope(writer, inner) : inner);
		if (needs_scopes)
			close_scope(writer, inner);
		if (is_fortran)
			put_new(writer, inner, "%s = %s %c %lld", name, name, loop->level.is_down ? '-' : '+',
			        (long long)loop->level.stride);
		else if (at < copies)
			put_new(writer, inner, "%s;", parts.step);
	}
	close_body(writer, column, &writer->bracing, "do");
}

static void put_unrolled(struct writer *writer, struct scope scope, struct item *loop, int column)
{
	struct header_parts parts = header_parts_of(scope, loop, 0);
	const struct item *unique = item_find(&loop->body, cannot_be_copied, writer->nest);
	if (parts.refusal || unique)
		return fail(writer, parts.refusal ?: why_not_copied(writer->nest, unique->part));
	bool is_fortran = writer->nest->is_fortran;
	int inner = is_fortran ? column : open_scope(writer, column);
	put_new(writer, inner, "%s = %s%s", declaration_of(writer, &loop->level), parts.start,
	        is_fortran ? "" : ";");
	put_copies(writer, scope, loop, loop->level.copies, inner);
	put_copies(writer, scope, loop, 1, inner);
	if (loop->has_tail)
		put_remarks(writer, inner, &loop->part->counted->tail);
	if (!is_fortran)
		close_scope(writer, column);
}

static void put_loop(struct writer *writer, struct scope scope, struct item *loop, int column)
{
	polynomial_list needed = sides_before_bounds(&scope, loop);
	int inner = needed.count ? open_test(writer, &scope, needed, column) : column;
	(loop->level.copies > 1 ? put_unrolled : put_plain_loop)(writer, scope, loop, inner);
	if (needed.count)
		close_body(writer, column, &writer->bracing, "if");
}

static bool is_needed(const struct writer *writer, struct run run)
{
	bool is = run.items[0]->kind != ITEM_BINDING || run.count == 1;
	for (size_t at = 1; at < run.count; at++)
		is |= item_uses(writer->nest, run.items[at], run.items[0]);
	return is;
}

static void put_item(struct writer *writer, struct scope scope, struct run run, int column)
{
	struct item *item = run.items[0];
	if (item->inherited) {
		put_remarks(writer, column, &item->inherited->placing.before);
		put_remarks(writer, column, &item->inherited->placing.after);
	}
	if (item->has_before)
		put_remarks(writer, column, &item->part->placing.before);
	if (item->kind == ITEM_LOOP)
		put_loop(writer, scope, item, column);
	else if (item->kind == ITEM_STATEMENT)
		put_statement(writer, item->part, column);
	else if (is_needed(writer, run))
		put_binding(writer, scope, item, column);
}

/** The first items, as far as they share a test that is still to be made. Adds those tests to `ret`. */
static size_t guarded_count(struct run run, polynomial_list *ret)
{
	size_t count = 0;
	vec_each(side, &run.items[0]->guard) {
		size_t sharing = 0;
		while (sharing < run.count && !sides_have(run.tested, side) &&
		       sides_have(run.items[sharing]->guard, side))
			sharing++;
		if (sharing > count)
			*ret = (polynomial_list){ 0 };
		if (sharing && sharing >= count)
			*ret = sides_with(*ret, *side);
		count = ph_max(count, sharing);
	}
	return count;
}

static size_t block_count(struct run run)
{
	size_t count = 0;
	while (!run.is_in_block && count < run.count && run.items[0]->block &&
	       run.items[count]->block == run.items[0]->block)
		count++;
	return count;
}

static void put_run(struct writer *writer, struct scope scope, struct run run, int column)
{
	for (size_t count; run.count && !writer->failure; run.items += count, run.count -= count) {
		polynomial_list sides = { 0 };
		size_t guarded = guarded_count(run, &sides),
		       enclosed = writer->nest->is_fortran ? 0 : block_count(run);
		struct run inner = { run.items, count = ph_max(guarded, enclosed), run.tested,
			             run.is_in_block || enclosed >= guarded };
		if (guarded && guarded >= enclosed) {
			struct scope tested = scope;
			int depth = open_test(writer, &tested, sides, column);
			inner.tested = sides_joined(run.tested, sides);
			put_run(writer, tested, inner, depth);
			close_body(writer, column, &writer->bracing, "if");
		} else if (enclosed) {
			put_run(writer, scope, inner, open_scope(writer, column));
			close_scope(writer, column);
		} else {
			put_item(writer, scope, run, column);
			count = 1;
		}
	}
}

static bool note_variable(const struct item *item, const void *context)
{
	item_list *found = (item_list *)context;
	bool is_new = item->kind == ITEM_LOOP && item->level.variable;
	vec_each(known, found)
		is_new = is_new && strcmp((*known)->level.variable, item->level.variable) != 0;
	if (is_new)
		vec_push(found, (struct item *)item);
	return false;
}

static void put_nest(struct writer *writer, int column)
{
	struct loop_nest *nest = writer->nest;
	const item_list *items = &writer->schedule->items;
	item_list declared = { 0 };
	if (writer->declares_at_top)
		item_find(items, note_variable, &declared);
	string_list hoisted = hoisted_declarations(writer->schedule);
	bool is_enclosed = declared.count || hoisted.count ||
	                   (!nest->is_fortran && nest->study.loop->parent->kind != NODE_BLOCK);
	int inner = is_enclosed ? open_scope(writer, column) : column;
	vec_each(line, &hoisted)
		put_new(writer, inner, "%s", *line);
	vec_each(loop, &declared)
		put_new(writer, inner, nest->is_fortran ? "%s :: %s" : "%s %s;",
		        level_type(nest, &(*loop)->level), (*loop)->level.variable);
	put_run(writer, (struct scope){ .nest = nest }, run_of(items), inner);
	if (is_enclosed)
		close_scope(writer, column);
	vec_free(&declared);
}

static struct writer writer_for(const struct schedule *schedule)
{
	struct loop_nest *nest = schedule->nest;
	struct text text = nest->text;
	size_t stop = line_stop_at(text, nest->range.begin), begin = line_begin_at(text, nest->range.begin);
	struct writer writer = { schedule, nest,
		                 .newline = stop < text.size && text.bytes[stop] == '\r' ? "\r\n" : "\n",
		                 .has_tabs = *(text.bytes + begin) == '\t' ||
		                             strstr(range_text(nest, nest->range), "\n\t"),
		                 .declares_at_top = nest->is_fortran || !shows_new_c(nest->study.loop) };
	vec_each(loop, &nest->loops) {
		const struct bracing *own = &(*loop)->counted->bracing;
		if (own->body_column > 0 && !writer.bracing.has_braces &&
		    (own->has_braces || !writer.bracing.body_column))
			writer.bracing = *own;
	}
	writer.bracing.has_braces = true;
	writer.bracing.body_column = writer.bracing.body_column
	                                     ?: writer.has_tabs ? TAB_COLUMNS
	                                                        : USUAL_INDENT;
	return writer;
}

// Code that shares the nest's first or last line gets a line of its own.
const char *schedule_write(const struct schedule *schedule, struct nest_edit *ret)
{
	struct writer writer = writer_for(schedule);
	struct text text = writer.nest->text;
	struct text_range range = writer.nest->range,
			  before = { line_code_at(text, range.begin), range.begin },
			  after = { range.end, ph_max(line_stop_at(text, range.end), range.end) };
	int column = column_at(text, writer.nest->is_fortran ? range.begin : before.begin);
	while (before.end > before.begin && strchr(" \t", text.bytes[before.end - 1]))
		before.end--;
	while (after.begin < after.end && strchr(" \t", text.bytes[after.begin]))
		after.begin++;
	if (before.end > before.begin && writer.nest->is_fortran)
		return "its first line has a label";
	if (strstr(range_text(writer.nest, before), "*/") && !strstr(range_text(writer.nest, before), "/*"))
		return "a comment from an earlier line ends on its first";
	if (before.end > before.begin)
		put_moved(&writer, column, range_text(writer.nest, before), before.begin);
	put_nest(&writer, column);
	if (after.end > after.begin)
		put_moved(&writer, column, range_text(writer.nest, after), after.begin);
	const char *end = memchr(text.bytes + after.end, '\n', text.size - after.end);
	vec_push(&writer.lines, 0);
	*ret = (struct nest_edit){ line_begin_at(text, range.begin),
		                   end ? (size_t)(end + 1 - text.bytes) : text.size,
		                   writer.failure ? NULL : keep(writer.lines.items) };
	if (ret->lines &&
	    strcmp(ret->lines, range_text(writer.nest, (struct text_range){ ret->start, ret->end })) == 0)
		ret->lines = NULL;
	return writer.failure;
}
