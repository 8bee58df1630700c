// How long a loop and the loops in it are, in words that code before the loop can use. With those, an edit
// can ask whether there is enough work on the input at hand.
#include <ctype.h>
#include <inttypes.h>

#include "source/facts/edit.h"

enum { MOST_LENGTHS = 24, LONGEST_TEXT = 40 };

struct spelling {
	struct study *study;
	bool is_own; // so the loop's first test evaluates it anyway
};

static bool cannot_come_first(const struct node *node, const void *context)
{
	const struct spelling *spelling = context;
	const struct variable *variable = node->variable;
	if (variable)
		return variable->is_synthetic || variable->is_thread_local ||
		       node_is_within(variable->declaration, spelling->study->loop) ||
		       variable == spelling->study->header.counter;
	bool may_fault =
		node->kind == NODE_POINTEE ||
		(node->kind == NODE_ELEMENT && (node->is_owned || kid(node, 1)->kind != NODE_INTEGER));
	return node->kind == NODE_CALL || node->kind == NODE_ASSIGN || (may_fault && !spelling->is_own);
}

static const char *length_text(const struct spelling *spelling, struct polynomial room, int64_t step);

static const char *symbol_text(const struct spelling *spelling, const struct symbol *symbol)
{
	struct node *use = symbol->use;
	if (symbol->divisor) {
		const char *quotient = length_text(spelling, symbol->dividend, symbol->divisor);
		return quotient ? keep_format("(%s)", quotient) : NULL;
	}
	if (!use || use->type.class != TYPE_INTEGER || !is_spelled_out(use) ||
	    (is_in_fortran(use) && !use->spelling.bytes) || node_find(use, cannot_come_first, spelling))
		return NULL;
	return node_spelling(use);
}

/** Without its constant, and without the counters of the loops around. NULL if nothing is left. */
static const char *length_text(const struct spelling *spelling, struct polynomial room, int64_t step)
{
	const char *added = NULL, *subtracted = "";
	each_term(term, room) {
		const struct symbol *symbol =
			term->factors[0] ? symbol_at(spelling->study, term->factors[0]) : NULL;
		if (!symbol || symbol->kind != SYMBOL_INVARIANT)
			continue;
		const char *text =
			llabs(term->coefficient) == 1 ? "" : keep_format("%lld", llabs(term->coefficient));
		each_factor(id, term) {
			const char *factor = symbol_text(spelling, symbol_at(spelling->study, *id));
			if (!factor)
				return NULL;
			text = keep_format("%s%s%s", text, *text ? " * " : "", factor);
		}
		if (term->coefficient < 0)
			subtracted = keep_format("%s - %s", subtracted, text);
		else
			added = added ? keep_format("%s + %s", added, text) : text;
	}
	const char *whole = added ? keep_format("%s%s", added, subtracted) : NULL;
	return !whole || step == 1 ? whole : keep_format("%s / %" PRId64, as_operand(whole), step);
}

static const char *length_of(struct study *study, const struct context *loop)
{
	const struct counter *counter = counter_of(study, loop->at);
	int64_t step;
	vec_each(limit, &counter->limits)
		if (polynomial_is_number(polynomial_coefficient(*limit, counter->symbol), &step) && step < 0)
			return length_text(&(struct spelling){ study, loop == study->body }, *limit, -step);
	return NULL;
}

static bool may_have_effect(const struct node *node, const void *unused)
{
	(void)unused;
	return node->kind == NODE_CALL || node->kind == NODE_ASSIGN || node->type.is_volatile;
}

static bool has_name(const char *text)
{
	for (const char *at = text; *at; at++)
		if ((isalpha((unsigned char)*at) || *at == '_') &&
		    (at == text || !isalnum((unsigned char)at[-1])))
			return true;
	return false;
}

/**
 * From the studied loop's header as it is written. That keeps a macro or a named constant, which another
 * build may change, and a call that OpenMP repeats anyway.
 */
static const char *written_length(const struct study *study)
{
	const struct header *header = &study->header;
	int64_t step = header->flaw ? 0 : llabs(header->step.amount->value);
	if (!step || header->step.amount->kind != NODE_INTEGER || study->loop->op != LOOP_FOR ||
	    !header->start || header->counter->type.class != TYPE_INTEGER)
		return NULL;
	struct node *high = header->counts_down ? header->start : header->bound,
		    *low = header->counts_down ? header->bound : header->start;
	bool is_repeated = !header->counts_down && !is_in_fortran(high);
	if ((is_in_fortran(high) && !high->spelling.bytes) ||
	    (!is_repeated && node_find(high, may_have_effect, NULL)) ||
	    node_without_casts(low)->kind != NODE_INTEGER || !is_spelled_out(high) ||
	    node_mentions(high, header->counter) || !has_name(node_spelling(high)) ||
	    strchr(node_spelling(high), '\n'))
		return NULL;
	const char *text = is_in_fortran(high) ? node_spelling(high) : as_operand(node_spelling(high));
	return step == 1 ? text : keep_format("%s / %" PRId64, as_operand(text), step);
}

void describe_lengths(struct study *study, struct loop_source *source)
{
	for (size_t at = 0; at < study->loops.count && source->lengths.count < MOST_LENGTHS; at++) {
		const struct context *loop = study->loops.items[at];
		const char *text = loop->at.frame->function->is_system ? NULL : length_of(study, loop);
		text = text ?: loop == study->body ? written_length(study) : NULL;
		if (text && strlen(text) <= LONGEST_TEXT)
			vec_push(&source->lengths, (struct loop_length){ loop->at.node->span.line, text });
	}
}

bool has_variable_length(const struct node *declaration)
{
	const struct variable *variable = declaration->variable;
	return declaration->kind == NODE_DECLARE && variable && variable->type.class == TYPE_ARRAY &&
	       !variable->type.size && !variable->is_static && !is_in_fortran(declaration);
}

/** Its lengths stand before it in a block of their own. NULL unless code before the loop can work them out.
 */
static const char *test_of_size(struct study *study, struct expression declaration)
{
	struct expression block = { declaration.node->parent, declaration.frame };
	struct polynomial count = polynomial_number(1);
	struct type element = declaration.node->variable->type;
	size_t rank = 0;
	for (; element.class == TYPE_ARRAY; element = type_target(&element))
		rank++;
	if (block.node->kids.count != rank + 1 || block.node->span.begin != declaration.node->span.begin)
		return NULL;
	for (size_t at = 0; at < rank; at++)
		count = polynomial_multiply(count, value_of(study, kid_of(block, at)));
	int64_t number,
		most = LARGEST_FRAMES / (int64_t)ph_max(element.size, 1) / (int64_t)study->sized_arrays.count;
	if (polynomial_is_number(count, &number))
		return number <= most ? "" : NULL;
	const char *text =
		is_invariant(study, count) ? length_text(&(struct spelling){ study, false }, count, 1) : NULL;
	return text ? keep_format("%s%s <= %" PRId64, strchr(text, '*') ? "1.0 * " : "", text, most) : NULL;
}

void describe_sized_arrays(struct study *study, struct loop_source *source)
{
	struct u64_map unbounded = { 0 }; // a callee's array may have another length at each call
	const char *all = "";
	vec_each(array, &study->sized_arrays) {
		const char *test = test_of_size(study, *array);
		if (!test)
			u64_map_put(&unbounded, (uintptr_t)array->node, array->node);
		else if (*test && !strstr(keep_format(" %s ", all), keep_format(" %s ", test)))
			all = keep_format("%s%s%s", all, *all ? " && " : "", test);
	}
	size_t kept = 0;
	vec_each(array, &study->sized_arrays)
		if (!u64_map_get(&unbounded, (uintptr_t)array->node))
			study->sized_arrays.items[kept++] = *array;
	study->sized_arrays.count = kept;
	source->stack_test = *all ? all : NULL;
	u64_map_free(&unbounded, NULL);
}
