// The handlings of handlers.c and terms.c, in Fortran.
#include <inttypes.h>
#include <strings.h>

#include "patch/edits/fortran.h"

static const char NOT_APART[] =
	"it needs a rewrite, and one of its statements has a label, a string or a macro, or shares a line";

const char *fortran_statement(struct fortran_writer *writer, struct text_range range)
{
	char *joined = joined_statement(writer->rewriter.site->text, range, writer->form);
	const char *statement = fortran_format(writer, "%s", joined ?: "");
	writer->why_not = joined ? writer->why_not : NOT_APART;
	free(joined);
	return statement;
}

const char *fortran_piece(struct fortran_writer *writer, const char *begin, const char *end)
{
	begin += strspn(begin, " ");
	while (end > begin && end[-1] == ' ')
		end--;
	return fortran_format(writer, "%.*s", (int)ph_max(end - begin, 0), begin);
}

void fortran_add_before(struct fortran_writer *writer, struct text_range range, const char *line)
{
	vec_push(&writer->additions, (struct addition){ range.begin, range.begin, line });
}

void fortran_add_after(struct fortran_writer *writer, struct text_range range, const char *line)
{
	vec_push(&writer->additions, (struct addition){ line_end(writer->rewriter.site->text, range.end - 1),
	                                                range.begin, line });
}

static line_list *lines_for(struct fortran_writer *writer, struct text_range range)
{
	size_t at = 0;
	while (at < writer->replacements.count && writer->replacements.items[at].range.begin < range.begin)
		at++;
	if (at == writer->replacements.count || writer->replacements.items[at].range.begin != range.begin) {
		vec_insert(&writer->replacements, at, (struct replacement){ .range = range });
		vec_push(&writer->replacements.items[at].lines, fortran_statement(writer, range));
	}
	return &writer->replacements.items[at].lines;
}

static const char *declare(struct fortran_writer *writer, const char *type, const char *base,
                           const char *suffix, uint64_t length)
{
	const char *name = rewriter_name(&writer->rewriter, strrchr(base, '%') ?: base, suffix);
	fortran_add(writer, &writer->declarations, length ? "%s :: %s(%" PRIu64 ")" : "%s :: %s", type, name,
	            length);
	return name;
}

static const char *declare_private(struct fortran_writer *writer, const char *type, const char *base,
                                   const char *suffix, uint64_t length)
{
	const char *name = declare(writer, type, base, suffix, length);
	writer->privates = fortran_format(writer, "%s, %s", writer->privates, name);
	return name;
}

static const char *with_stand_in(struct fortran_writer *writer, const char *statement, const char *designator,
                                 const char *local)
{
	for (const char *at = statement, *end; *at; at++)
		if ((end = after_designator(statement, at, designator)))
			return fortran_format(writer, "%.*s%s%s", (int)(at - statement), statement, local,
			                      with_stand_in(writer, end, designator, local));
	return statement;
}

static void stand_in(struct fortran_writer *writer, const struct edit_object *object, const char *local)
{
	vec_each(mention, &object->mentions) {
		bool is_found = false;
		vec_each(line, lines_for(writer, *mention)) {
			const char *changed = with_stand_in(writer, *line, object->spelling, local);
			is_found |= changed != *line;
			*line = changed;
		}
		writer->why_not = is_found ? writer->why_not : NOT_APART;
	}
}

static void handle_accumulator(struct fortran_writer *writer, const struct handled *handled)
{
	const struct edit_object *object = handled->object;
	const char *local = declare(writer, object->type, object->name, "local", 0),
		   *whole = object->spelling;
	bool may_not_be = object->hazards & OBJECT_SELDOM_USED;
	stand_in(writer, object, local);
	writer->locals[handled - writer->edit->variables.items] = local;
	fortran_add(writer, &writer->before, "%s = %s", local, may_not_be ? "0" : whole);
	if (may_not_be)
		fortran_add(writer, &writer->after, "if (%s /= 0) %s = %s + %s", local, whole, whole, local);
	else
		fortran_add(writer, &writer->after, "%s = %s", whole, local);
}

static void handle_parts(struct fortran_writer *writer, const struct handled *handled)
{
	const struct edit_object *object = handled->object;
	const char *first = declare(writer, object->type, object->name, "first", 0),
		   *whole = object->spelling;
	const char *part = declare_private(writer, object->type, object->name, "part", 0);
	stand_in(writer, object, part);
	fortran_add(writer, &writer->before, "%s = %s", first, whole);
	fortran_add(writer, &writer->block_start, "%s = %s", part, first);
	fortran_add(writer, &writer->block_end, "if (%s %c %s) %s = %s", part,
	            handled->variable->reduction == REDUCTION_MAX ? '>' : '<', whole, whole, part);
}

/** Takes the statement out of the lines, which keep only its `if (test)`, as a construct. Gives the rest. */
static const char *open_branch(struct fortran_writer *writer, line_list *lines)
{
	const char *statement = lines->items[0], *action = after_logical_if(statement);
	lines->count = 0;
	if (action != statement)
		fortran_add(writer, lines, "%s then", fortran_piece(writer, statement, action));
	return action;
}

static bool follows(const struct handled *handled, const char *leader)
{
	return handled->handling == HANDLING_BEST && strcmp(handled->object->leader, leader) == 0;
}

// Where a tie wins, a block that found nothing must not seem to have one; so all have a flag.
static void handle_best(struct fortran_writer *writer, const struct handled *handled)
{
	const struct edit_object *leader = handled->object;
	if (!follows(handled, leader->name))
		return;
	const char *first = declare(writer, leader->type, leader->name, "first", 0),
		   *found = declare_private(writer, "logical", leader->name, "found", 0), *best = NULL;
	line_list results = { 0 };
	fortran_add(writer, &writer->before, "%s = %s", first, leader->spelling);
	vec_each(other, &writer->edit->variables) {
		if (!follows(other, leader->name))
			continue;
		const struct edit_object *object = other->object;
		const char *part = declare_private(writer, object->type, object->name, "part", 0);
		best = other == handled ? part : best;
		stand_in(writer, object, part);
		fortran_add(writer, &writer->block_start, "%s = %s", part,
		            other == handled                      ? first
		            : after_word(object->type, "logical") ? ".false."
		                                                  : "0");
		fortran_add(writer, &results, "%s = %s", object->spelling, part);
	}
	fortran_add(writer, lines_for(writer, vec_last(&leader->mentions)), "%s = .true.", found);
	fortran_add(writer, &writer->block_start, "%s = .false.", found);
	fortran_add(writer, &writer->block_end, "if (%s .and. %s %c%s %s) then", found, best,
	            handled->variable->reduction == REDUCTION_MAX ? '>' : '<',
	            leader->rule == EXTREME_IF_AT_LEAST ? "=" : "", leader->spelling);
	vec_each(line, &results)
		vec_push(&writer->block_end, *line);
	vec_push(&writer->block_end, "end if");
	vec_free(&results);
}

static void handle_atomics(struct fortran_writer *writer, const struct handled *handled)
{
	vec_each(begin, &handled->object->atomics)
		fortran_add_before(writer, (struct text_range){ *begin, *begin }, "!$omp atomic");
}

struct scatter_keeper {
	const char *count, *index, *places, *terms;
	const char *array, *subscripts; // of the first fold; the second as the block's end has them
};

// An element has no address here, so its subscripts are kept. To subtract is to add the negative, to the bit.
static void keep_scattered(struct fortran_writer *writer, struct scatter_keeper *keeper,
                           const struct scattered_fold *fold)
{
	line_list *lines = lines_for(writer, (struct text_range){ fold->target.begin, fold->value.end });
	const char *statement = lines->items[0], *action = open_branch(writer, lines),
		   *equals = next_operator(action, "="), *bracket = strchrnul(action, '('),
		   *array = fortran_piece(writer, action, bracket);
	const char *close = bracket < equals ? after_brackets(bracket) : NULL,
		   *sign = *equals ? next_operator(equals + 1, "+-") : equals;
	if (!close || close + strspn(close, " ") != equals || !*sign || *next_operator(sign + 1, "+-") ||
	    lines->count > 1 || strcasecmp(keeper->array ?: array, array) != 0) {
		writer->why_not = NOT_APART;
		return;
	}
	unsigned rank = 0;
	keeper->array = array;
	keeper->subscripts = "";
	fortran_add(writer, lines, "%s = %s + 1", keeper->count, keeper->count);
	for (const char *at = bracket + 1, *end; at < close; at = end + 1) {
		end = ph_min(find_outside_brackets(at, ",)"), close - 1);
		fortran_add(writer, lines, "%s(%u, %s) = %s", keeper->places, ++rank, keeper->count,
		            fortran_piece(writer, at, end));
		keeper->subscripts =
			fortran_format(writer, "%s%s%s(%u, %s)", keeper->subscripts, rank > 1 ? ", " : "",
		                       keeper->places, rank, keeper->index);
	}
	fortran_add(writer, lines, fold->subtracts ? "%s(%s) = -(%s)" : "%s(%s) = %s", keeper->terms,
	            keeper->count, fortran_piece(writer, sign + 1, strchr(sign, 0)));
	if (action != statement)
		vec_push(lines, "end if");
}

static void handle_scatter(struct fortran_writer *writer, const struct handled *handled)
{
	const struct scatter_facts *scatter = &handled->object->scatter;
	const char *name = handled->object->name, *base = strrchr(name, '%') ?: name;
	struct scatter_keeper keeper = { declare_private(writer, "integer", name, "count", 0),
		                         declare(writer, "integer", name, "term", 0),
		                         rewriter_name(&writer->rewriter, base, "places"),
		                         rewriter_name(&writer->rewriter, base, "terms"),
		                         NULL,
		                         "" };
	vec_each(fold, &scatter->folds)
		keep_scattered(writer, &keeper, fold);
	const char *length =
		fortran_format(writer, "%" PRIu64 " * %s", farm_longest_chunk(&writer->loop->farm),
	                       fortran_operand(writer, scatter->most_text));
	unsigned rank = 0;
	for (const char *at = keeper.subscripts; (at = strchr(at, ')')); at++)
		rank++;
	fortran_add(writer, &writer->declarations, "integer(8) :: %s(%u, %s)", keeper.places, rank, length);
	fortran_add(writer, &writer->declarations, "%s :: %s(%s)", scatter->term_type, keeper.terms, length);
	writer->privates =
		fortran_format(writer, "%s, %s, %s", writer->privates, keeper.places, keeper.terms);
	const char *element = fortran_format(writer, "%s(%s)", keeper.array ?: "", keeper.subscripts);
	fortran_add(writer, &writer->block_start, "%s = 0", keeper.count);
	fortran_add(writer, &writer->block_end, "do %s = 1, %s", keeper.index, keeper.count);
	fortran_add(writer, &writer->block_end, "%s = %s + %s(%s)", element, element, keeper.terms,
	            keeper.index);
	vec_push(&writer->block_end, "end do");
}

// The first thread gets the copy of the one that ran the last iteration.
static void handle_static(struct fortran_writer *writer, const struct handled *handled)
{
	const struct copy_facts *copy = handled->copy;
	const char *name = copy->name, *shape = strchrnul(copy->type, ','),
		   *last = rewriter_name(&writer->rewriter, name, "last");
	if (copy->flags & COPY_NEEDS_USE)
		vec_insert(&writer->declarations, 0,
		           fortran_format(writer, "use %s, only: %s", copy->home, name));
	writer->ran_last = writer->ran_last ?: declare(writer, "logical", "ran", "last", 0);
	fortran_add(writer, &writer->declarations, "%.*s(kind(%s))%s, allocatable :: %s",
	            (int)(shape - copy->type), copy->type, name, shape, last);
	fortran_add(writer, &writer->thread_end, "if (%s) allocate(%s, source=%s)", writer->ran_last, last,
	            name);
	fortran_add(writer, &writer->after, "if (allocated(%s)) %s = %s", last, name, last);
}

struct term_keeper {
	struct fortran_writer *writer;
	const struct edit_object *object;
	const char *operators;
	const char *count, *index, *ways; // the last is NULL if one statement folds
	uint64_t length;
	size_t operand_count;
};

// Adds the statement that stores it, and gives what stands for it later.
static const char *keep_operand(struct term_keeper *keeper, line_list *lines, const char *begin,
                                const char *end)
{
	struct fortran_writer *writer = keeper->writer;
	const char *operand = fortran_piece(writer, begin, end);
	const char *buffer = declare_private(writer, fortran_format(writer, "real(kind(%s))", operand),
	                                     keeper->object->name, "terms", keeper->length);
	fortran_add(writer, lines, "%s(%s) = %s", buffer, keeper->count, operand);
	keeper->operand_count++;
	return fortran_format(writer, "%s(%s)", buffer, keeper->index);
}

// `value` is the target among other operands. What comes before the target is one operand.
static const char *keep_operands(struct term_keeper *keeper, line_list *lines, const char *value)
{
	struct fortran_writer *writer = keeper->writer;
	const char *own = value + strspn(value, " "), *joint = NULL, *at;
	while (at = next_operator(own, keeper->operators),
	       after_designator(own, own, keeper->object->spelling) !=
	               own + strlen(fortran_piece(writer, own, at))) {
		if (!*at)
			return NULL;
		joint = at;
		own = at + 1 + strspn(at + 1, " ");
	}
	const char *fold = fortran_piece(writer, own, at);
	if (joint)
		fold = fortran_format(writer, "%s %c %s", keep_operand(keeper, lines, value, joint), *joint,
		                      fold);
	for (const char *end; *at; at = end) {
		end = next_operator(at + 1, keeper->operators);
		fold = fortran_format(writer, "%s %c %s", fold, *at,
		                      keep_operand(keeper, lines, at + 1, end));
	}
	return fold;
}

static void keep_statement(struct term_keeper *keeper, struct text_range range, size_t way)
{
	struct fortran_writer *writer = keeper->writer;
	line_list *lines = lines_for(writer, range);
	const char *statement = lines->items[0], *assignment = open_branch(writer, lines);
	fortran_add(writer, lines, "%s = %s + 1", keeper->count, keeper->count);
	if (keeper->ways)
		fortran_add(writer, lines, "%s(%s) = %zu", keeper->ways, keeper->count, way);
	const char *equals = next_operator(assignment, "="),
		   *fold = *equals ? keep_operands(keeper, lines, equals + 1) : NULL;
	if (assignment != statement)
		vec_push(lines, "end if");
	writer->why_not = fold ? writer->why_not : NOT_APART;
	fortran_add(writer, &writer->block_end, "%s%s = %s",
	            keeper->ways
	                    ? fortran_format(writer, "if (%s(%s) == %zu) ", keeper->ways, keeper->index, way)
	                    : "",
	            fortran_piece(writer, assignment, equals), fold ?: "");
}

static bool starts_statement(const struct edit_object *object, const struct fold_term *term)
{
	return term == object->terms.items || term->statement.begin != term[-1].statement.begin;
}

static void handle_terms(struct fortran_writer *writer, const struct handled *handled)
{
	const struct edit_object *object = handled->object;
	size_t statements = 0, way = 0;
	vec_each(term, &object->terms)
		statements += starts_statement(object, term);
	struct term_keeper keeper = { writer, object,
		                      handled->variable->reduction == REDUCTION_SUM ? "+-" : "*",
		                      .length = statements * farm_longest_chunk(&writer->loop->farm) };
	keeper.count = declare_private(writer, "integer", object->name, "count", 0);
	keeper.index = declare(writer, "integer", object->name, "term", 0);
	keeper.ways = statements > 1 ? declare_private(writer, "integer", object->name, "ways", keeper.length)
	                             : NULL;
	fortran_add(writer, &writer->block_start, "%s = 0", keeper.count);
	fortran_add(writer, &writer->block_end, "do %s = 1, %s", keeper.index, keeper.count);
	vec_each(term, &object->terms)
		if (starts_statement(object, term))
			keep_statement(&keeper, term->statement, ++way);
	vec_push(&writer->block_end, "end do");
	writer->why_not = keeper.operand_count == object->terms.count ? writer->why_not : NOT_APART;
}

void fortran_handle(struct fortran_writer *writer, const struct handled *handled)
{
	static void (*const handlers[HANDLINGS])(struct fortran_writer * writer,
	                                         const struct handled *handled) = {
		[HANDLING_ACCUMULATOR] = handle_accumulator,
		[HANDLING_STATIC] = handle_static,
		[HANDLING_PARTS] = handle_parts,
		[HANDLING_TERMS] = handle_terms,
		[HANDLING_BEST] = handle_best,
		[HANDLING_ATOMIC] = handle_atomics,
		[HANDLING_SCATTER] = handle_scatter,
	};
	if (handlers[handled->handling])
		handlers[handled->handling](writer, handled);
}

// OpenMP keeps the copies of an allocatable array on the heap. It hides the original, so the loop's text
// stays.
void fortran_open_allocatables(struct fortran_writer *writer)
{
	line_list declarations = { 0 }, allocations = { 0 };
	const char *names = NULL;
	vec_each(handled, &writer->edit->variables) {
		if (handled->handling != HANDLING_ALLOCATABLE)
			continue;
		const char *name = handled->object->name, *type = handled->object->type,
			   *shape = strchrnul(type, ','),
			   *shared = rewriter_name(&writer->rewriter, name, "shared");
		names = fortran_format(writer, "%s%s%s => %s", names ?: "", names ? ", " : "", shared, name);
		fortran_add(writer, &declarations, "%.*s(kind(%s))%s, allocatable :: %s", (int)(shape - type),
		            type, shared, shape, name);
		fortran_add(writer, &allocations, "allocate(%s, %s=%s)", name,
		            handled->sharing == SHARING_PRIVATE ? "mold" : "source", shared);
		if (handled->sharing != SHARING_PRIVATE && handled->sharing != SHARING_FIRST_PRIVATE)
			fortran_add(writer, &writer->closing, "%s = %s", shared, name);
	}
	if (names) {
		vec_push(&writer->opening, "! The threads' copies of an allocatable array are on the heap.");
		fortran_add(writer, &writer->opening, "associate (%s)", names);
		vec_push(&writer->opening, "block");
		vec_each(line, &declarations)
			vec_push(&writer->opening, *line);
		vec_each(line, &allocations)
			vec_push(&writer->opening, *line);
		vec_push(&writer->closing, "end block");
		vec_push(&writer->closing, "end associate");
	}
	vec_free(&declarations);
	vec_free(&allocations);
}
