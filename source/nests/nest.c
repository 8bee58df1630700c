// Finds the counted loops and the statements of a nest.
#include "source/nests/nest.h"

#include <ctype.h>

#include "source/c_lexer.h"
#include "source/facts/folds.h"
#include "source/ir/flow.h"
#include "source/ir/nodes.h"

enum { MOST_STATEMENTS = 100, MOST_NEST_BYTES = 20000 };

bool part_is_within(const struct part *part, const struct part *loop)
{
	while (part && part != loop)
		part = part->loop;
	return part == loop;
}

unsigned part_path(const struct part *part, const struct part *ret[static MOST_NEST_DEPTH])
{
	for (const struct part *loop = part->loop; loop; loop = loop->loop)
		ret[loop->counted->depth] = loop;
	return part->loop ? part->loop->counted->depth + 1 : 0;
}

const char *part_text(const struct loop_nest *nest, const struct part *part)
{
	struct text_range range = part->placing.range;
	range.end = part->counted ? part->counted->text_end : range.end;
	return range_text(nest, range);
}

uint32_t part_only_line(const struct part *statement)
{
	bool has_one = node_last_line(vec_last(&statement->nodes)) == part_line(statement);
	vec_each(touch, &statement->touches)
		has_one &= !(*touch)->at.frame->caller;
	return has_one ? part_line(statement) : 0;
}

bool header_declares(const struct part *loop)
{
	return node_is_within(loop->counted->header.counter->declaration, part_node(loop));
}

bool part_holds(const struct part *part, const struct node *node)
{
	vec_each(own, &part->nodes)
		if (node_is_within(node, *own))
			return true;
	return false;
}

static bool is_in_lambda_of(const struct part *part, const struct node *use)
{
	const struct node *own = part_node(part);
	return use->function != own->function && use->span.file == own->span.file &&
	       use->span.begin >= own->span.begin && use->span.begin < vec_last(&part->nodes)->span.end;
}

bool part_mentions(const struct part *part, const struct variable *variable)
{
	vec_each(use, &variable->uses)
		if (part_holds(part, *use) || is_in_lambda_of(part, *use))
			return true;
	return variable->declaration && part_holds(part, variable->declaration);
}

bool nest_has_word(const struct loop_nest *nest, struct text text, const char *word)
{
	size_t length = strlen(word);
	for (size_t at = 0; at + length <= text.size; at++)
		if ((nest->is_fortran ? strncasecmp : strncmp)(text.bytes + at, word, length) == 0 &&
		    !(at && c_is_word_part(text.bytes[at - 1])) &&
		    !(at + length < text.size && c_is_word_part(text.bytes[at + length])))
			return true;
	return false;
}

struct part *nest_new_statement(struct part *outer, struct node *node, struct text_range range)
{
	struct part *part = keep_new(struct part);
	*part = (struct part){ .loop = outer, .placing.range = range };
	vec_push(&part->nodes, node);
	return part;
}

static bool continues(const struct node *node, const void *loop)
{
	return node->kind == NODE_CONTINUE && jump_owner(node) == loop;
}

static bool header_has_effects(const struct header *header)
{
	return has_effects(header->start) || has_effects(header->bound);
}

static const char *why_not_counted(struct loop_nest *nest, const struct part *loop)
{
	struct node *node = part_node(loop), *exit = node_find(node, leaves_loop, node);
	const struct header *header = &loop->counted->header;
	if (node->error || node->is_from_macro)
		return node->error ?: "it is made by a macro";
	if (node->op == LOOP_RANGE)
		return "it runs over a range, and has no counter";
	if (header->flaw)
		return header->flaw;
	if (header->counter->type.class != TYPE_INTEGER || header->counter->type.size < sizeof(int))
		return "its counter is not an int or a wider integer";
	if (exit)
		return keep_format("line %u can leave it early", exit->span.line);
	if (header->step.amount->kind != NODE_INTEGER ||
	    (!nest->is_fortran && isalpha((unsigned char)*node_spelling(header->step.amount)) &&
	     llabs(header->step.amount->value) != 1))
		return "its step is not a plain number";
	if (!loop->counted->counter->variable)
		return keep_format("its body may change its counter %s", header->counter->name);
	if (!loop->counted->counter->starts_at_zero || !loop->counted->counter->is_exact ||
	    header_has_effects(header))
		return "its bounds are not fixed, nor sums of the counters around it";
	if (loop->counted->depth == MOST_NEST_DEPTH || nest->loops.count == MOST_AXES)
		return "the nest has too many loops";
	return NULL;
}

static const char *read_loop(struct loop_nest *nest, struct part *loop)
{
	struct counted *counted = loop->counted;
	struct node *node = part_node(loop);
	struct header_ends ends;
	const char *why = why_not_counted(nest, loop);
	if (why)
		return why;
	counted->stride = llabs(counted->header.step.amount->value);
	counted->has_continue = node_find(node, continues, node);
	counted->name = counted->header.counter->name;
	counted->symbol = symbol_add(&nest->study, (struct symbol){ .kind = SYMBOL_INNER });
	vec_push(&nest->loops, loop);
	return (nest->is_fortran ? read_fortran_header : read_c_header)(nest, loop, &ends)
	               ?: read_bounds(nest, loop, &ends)
	                          ?: (nest->is_fortran ? read_fortran_body : read_c_body)(nest, loop);
}

struct part *nest_try_loop(struct loop_nest *nest, struct part *outer, struct node *node,
                           const char **why_ret)
{
	*why_ret = NULL;
	if (node->kind != NODE_LOOP || (nest->is_fortran && node->op == LOOP_RANGE))
		return NULL;
	struct part *loop = nest_new_statement(outer, node, node_range(node));
	loop->counted = keep_new(struct counted);
	*loop->counted = (struct counted){
		.header = header_of(node),
		.counter = counter_of(&nest->study, (struct expression){ node, &nest->study.own }),
		.axis = nest->loops.count,
		.depth = outer ? outer->counted->depth + 1 : 0,
	};
	if (!(*why_ret = read_loop(nest, loop)))
		return loop;
	nest->loops.count = loop->counted->axis;
	return NULL;
}

static bool is_name(const char *text)
{
	bool is_word = isalpha((unsigned char)*text) || *text == '_';
	for (; *text; text++)
		is_word &= c_is_word_part(*text);
	return is_word;
}

// A diff that was made from a small build must hold for a large one, so such numbers become symbols.
static void free_constants(struct loop_nest *nest, struct node *node)
{
	for (size_t at = 0; at < node->kids.count; at++)
		if (node->kind != NODE_LOOP || at != LOOP_STEP)
			free_constants(nest, kid(node, at));
	const char *name = node->kind == NODE_INTEGER && node->value > 1 ? node_spelling(node) : "";
	if (nest->is_fortran || !is_name(name) || node->type.class != TYPE_INTEGER)
		return;
	vec_push(&nest->constants, (struct named_constant){ node, name, node->value });
	node->kind = NODE_LITERAL;
	node->name = keep_format("%s %lld", name, (long long)node->value);
}

static size_t place_in_parent(const struct node *node)
{
	size_t at = 0;
	while (kid(node->parent, at) != node)
		at++;
	return at;
}

/** Puts the loop and its followers in a loop that runs once, so that one study sees them all. */
static struct node *enclose(struct node *loop, unsigned followers)
{
	struct node *parent = loop->parent, *body = node_like(loop, NODE_BLOCK, NULL, NULL);
	size_t first = place_in_parent(loop), last = first;
	for (size_t at = first + 1; followers && parent->kind == NODE_BLOCK && at < parent->kids.count; at++)
		if (kid(parent, at)->kind == NODE_LOOP) {
			last = at;
			followers--;
		}
	struct node *once =
		node_like(loop, NODE_LOOP, node_like(loop, NODE_BLOCK, NULL, NULL), make_integer(loop, 0));
	once->op = LOOP_DO;
	once->span.end = body->span.end = kid(parent, last)->span.end;
	node_add(node_add(once, node_like(loop, NODE_BLOCK, NULL, NULL)), body);
	for (size_t at = first; at <= last; at++)
		node_add(body, kid(parent, at));
	for (; last > first; last--)
		vec_remove(&parent->kids, last);
	parent->kids.items[first] = once;
	once->parent = parent;
	flow_relink(loop->function);
	return once;
}

static bool is_disorderly(const struct node *node, const void *unused)
{
	(void)unused;
	return node->throws || (node->kind == NODE_CALL && node->flaw);
}

static void take_touches(const struct loop_nest *nest, struct part *statement)
{
	const struct study *study = &nest->study;
	vec_each(touch, &study->touches)
		if (part_holds(statement, (*touch)->site)) {
			vec_push(&statement->touches, *touch);
			statement->has_unknown_effects |= (*touch)->type.is_volatile;
		}
	vec_each(site, &study->hiding_sites)
		statement->has_unknown_effects |= part_holds(statement, *site);
	vec_each(node, &statement->nodes)
		statement->has_unknown_effects |= node_find(*node, is_disorderly, NULL) != NULL;
	statement->context = study->body;
	vec_each(context, &study->loops)
		if (statement->loop && (*context)->at.node == part_node(statement->loop) &&
		    (*context)->at.frame == &study->own)
			statement->context = *context;
}

static void take_header_touches(const struct loop_nest *nest, struct part *loop)
{
	vec_each(touch, &nest->study.touches)
		if (part_holds(loop, (*touch)->site) &&
		    !node_is_within((*touch)->site, kid(part_node(loop), LOOP_BODY)))
			vec_push(&loop->touches, *touch);
}

static void number_parts(struct loop_nest *nest, const part_list *parts)
{
	vec_each(part, parts) {
		(*part)->number = nest->part_count++;
		if ((*part)->counted) {
			take_header_touches(nest, *part);
			number_parts(nest, &(*part)->counted->body);
		} else {
			take_touches(nest, *vec_push(&nest->statements, *part));
		}
	}
}

static bool is_counted_there(const struct node *use, const struct node *limit)
{
	for (const struct node *outer = use->parent; outer != limit; outer = outer->parent)
		if (outer->kind == NODE_LOOP && header_of(outer).counter == use->variable &&
		    !header_of(outer).flaw)
			return true;
	return false;
}

// Another order leaves another value in it.
static const char *why_counter_is_needed(const struct loop_nest *nest, const struct variable *counter)
{
	const struct node *once = nest->study.loop;
	vec_each(use, &counter->uses)
		if (node_is_within(*use, once) && !is_counted_there(*use, once))
			return keep_format("line %u uses the counter %s outside its loop", (*use)->span.line,
			                   counter->name);
	vec_each(touch, &touches_of(&nest->study, counter)->all)
		if ((*touch)->at.frame->caller && (*touch)->path.mention.frame->caller)
			return keep_format("what line %u calls uses the counter %s", touch_line(*touch),
			                   counter->name);
	return variable_is_read_later(&nest->study, counter, true)
	               ? keep_format("the counter %s may be read after the nest", counter->name)
	               : NULL;
}

// A loop that moves out must not hide a name from the bounds that are then inside it.
static const char *why_name_is_shared(const struct loop_nest *nest, const struct part *loop)
{
	const char *name = loop->counted->name;
	bool is_shared = false;
	vec_each(atom, &nest->atoms)
		is_shared |= nest_has_word(nest, text_of_string(atom->text), name);
	for (const struct part *outer = loop->loop; outer; outer = outer->loop)
		is_shared |= nest_has_word(nest, text_of_string(outer->counted->name), name);
	return is_shared ? keep_format("two of its variables are named %s", name) : NULL;
}

static const char *why_not_movable(const struct loop_nest *nest)
{
	const struct node *once = nest->study.loop;
	struct text text = span_text(&once->span), directive;
	if (text_next_directive(text, &(size_t){ 0 }, &directive))
		return "it holds a preprocessor directive";
	if (memmem(text.bytes, text.size, "R\"", 2) || nest_has_word(nest, text, "_Pragma"))
		return "it holds a raw string or a pragma";
	vec_each(label, &once->function->labels)
		if (node_is_within(*label, once))
			return keep_format("a jump leads to line %u in it", (*label)->span.line);
	if (text.size > MOST_NEST_BYTES)
		return "it is too long";
	return nest->study.flaw;
}

static const char *why_not_read(struct loop_nest *nest)
{
	const node_list *nodes = &kid(nest->study.loop, LOOP_BODY)->kids;
	const char *why =
		why_not_movable(nest) ?: (nest->is_fortran ? read_fortran_parts : read_c_parts)(nest, nodes);
	if (why || !nest->parts.items[0]->counted)
		return why ?: nest->parts.items[0]->why_whole ?: "it is no counted loop";
	number_parts(nest, &nest->parts);
	vec_each(loop, &nest->loops)
		why = why ?: why_counter_is_needed(nest, (*loop)->counted->header.counter) ?: why_name_is_shared(nest, *loop);
	return why ?: nest->statements.count > MOST_STATEMENTS ? "it has too many statements" : NULL;
}

const char *nest_read(struct loop_nest *nest, struct node *loop, unsigned followers)
{
	const char *why = loop->function->error ?: obstacle_to_threads(&(struct study){ .loop = loop });
	if (why)
		return why;
	nest->text = file_text(loop->span.file);
	nest->is_fortran = is_in_fortran(loop);
	nest->study.loop = enclose(loop, followers);
	free_constants(nest, nest->study.loop);
	nest->study.most_touches = MOST_NEST_TOUCHES;
	study_loop(&nest->study);
	if (nest->study.touches.count > MOST_NEST_TOUCHES)
		return TOO_MANY_TOUCHES;
	return why_not_read(nest) ?: find_webs(nest);
}
