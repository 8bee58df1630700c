// A header's bounds as sums of axes and atoms. They are read from the text, so that they keep their macros.
#include <ctype.h>

#include "source/c_lexer.h"
#include "source/nests/nest.h"

enum { LARGEST_LITERAL = 1 << 30 };

int64_t coefficient_of(const struct polynomial *value, symbol_id symbol)
{
	each_term(term, *value)
		if (term->factors[0] == symbol)
			return term->coefficient;
	return 0;
}

struct polynomial scaled(struct polynomial value, int64_t factor)
{
	return polynomial_multiply(value, polynomial_number(factor));
}

struct polynomial plus(struct polynomial value, int64_t number)
{
	return polynomial_add(value, polynomial_number(number));
}

struct polynomial substituted(struct polynomial value, symbol_id symbol, struct polynomial by)
{
	return polynomial_add(value, scaled(polynomial_subtract(by, polynomial_symbol(symbol)),
	                                    coefficient_of(&value, symbol)));
}

const struct atom *atom_of(const struct loop_nest *nest, symbol_id symbol)
{
	vec_each(atom, &nest->atoms)
		if (atom->symbol == symbol)
			return atom;
	return NULL;
}

// A nest's size is limited, so only the work for each question needs a limit.
void nest_ask(struct loop_nest *nest)
{
	nest->study.questions = 0;
	sets_afford(&nest->study);
}

struct bound_reader {
	struct loop_nest *nest;
	const struct part *loop;
	const char *whole;
	bool has_unsigned, is_unsigned;
};

static struct text trimmed(const char *begin, const char *end)
{
	while (begin < end && *begin == ' ')
		begin++;
	while (end > begin && end[-1] == ' ')
		end--;
	return (struct text){ begin, end - begin };
}

/** The last of `operators` outside brackets that follows an operand, or NULL. */
static const char *last_operator(struct text text, const char *operators)
{
	const char *found = NULL;
	char last = '(';
	int depth = 0;
	for (const char *at = text.bytes; at < text.bytes + text.size; at++) {
		bool is_pair = (at[0] == '-' && at[1] == '>') || (at[0] == ':' && at[1] == ':');
		depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
		if (!is_pair && !depth && strchr(operators, *at) &&
		    (c_is_word_part(last) || strchr(")]", last)))
			found = at;
		at += is_pair;
		last = *at == ' ' ? last : *at;
	}
	return found;
}

static bool is_in_parentheses(struct text text)
{
	int depth = 0;
	for (size_t at = 0; at + 1 < text.size; at++)
		if (!(depth += (text.bytes[at] == '(') - (text.bytes[at] == ')')))
			return false;
	return depth;
}

static struct polynomial read_atom(const struct bound_reader *reader, struct text text, bool is_loose)
{
	struct loop_nest *nest = reader->nest;
	const char *spelling = keep_format(is_loose ? "(%.*s)" : "%.*s", (int)text.size, text.bytes);
	vec_each(loop, &nest->loops)
		if (nest_has_word(nest, text, (*loop)->counted->name))
			return POLYNOMIAL_UNKNOWN;
	struct atom *atom = NULL;
	vec_each(known, &nest->atoms)
		if ((nest->is_fortran ? strcasecmp : strcmp)(known->text, spelling) == 0)
			atom = known;
	if (!atom)
		atom = vec_push(
			&nest->atoms,
			(struct atom){ spelling,
		                       .symbol = symbol_add(&nest->study,
		                                            (struct symbol){ .kind = SYMBOL_INVARIANT }) });
	atom->is_unsigned |= reader->has_unsigned;
	atom->is_natural |= reader->is_unsigned && text.size == strlen(reader->whole);
	return polynomial_symbol(atom->symbol);
}

static struct polynomial read_word(const struct bound_reader *reader, struct text text)
{
	char *end;
	long long number = strtoll(text.bytes, &end, reader->nest->is_fortran ? 10 : 0);
	if (isdigit((unsigned char)*text.bytes) && number <= LARGEST_LITERAL &&
	    end + strspn(end, "uUlL") == text.bytes + text.size)
		return polynomial_number(number);
	for (const struct part *outer = reader->loop->loop; outer; outer = outer->loop)
		if (text.size == strlen(outer->counted->name) &&
		    nest_has_word(reader->nest, text, outer->counted->name))
			return polynomial_symbol(outer->counted->symbol);
	return read_atom(reader, text, false);
}

static struct polynomial read_sum(const struct bound_reader *reader, struct text text);

static struct polynomial read_product(const struct bound_reader *reader, struct text text, const char *times)
{
	int64_t number;
	if (*times != '*' || times[1] == '*' || last_operator(trimmed(text.bytes, times), "/%"))
		return read_atom(reader, text, true);
	struct polynomial left = read_sum(reader, trimmed(text.bytes, times)),
			  right = read_sum(reader, trimmed(times + 1, text.bytes + text.size));
	return polynomial_is_number(left, &number) || polynomial_is_number(right, &number)
	               ? polynomial_multiply(left, right)
	               : read_atom(reader, text, true);
}

static struct polynomial read_sum(const struct bound_reader *reader, struct text text)
{
	const char *end = text.bytes + text.size, *at;
	if (!text.size)
		return POLYNOMIAL_UNKNOWN;
	if (last_operator(text, "<>=!?&|^,"))
		return read_atom(reader, text, true);
	if ((at = last_operator(text, "+-")))
		return (*at == '+' ? polynomial_add : polynomial_subtract)(
			read_sum(reader, trimmed(text.bytes, at)), read_sum(reader, trimmed(at + 1, end)));
	if (*text.bytes == '-')
		return polynomial_negate(read_sum(reader, trimmed(text.bytes + 1, end)));
	if ((at = last_operator(text, reader->nest->is_fortran ? "*/" : "*/%")))
		return read_product(reader, text, at);
	if (*text.bytes == '(' && is_in_parentheses(text))
		return read_sum(reader, trimmed(text.bytes + 1, end - 1));
	return read_word(reader, text);
}

/** As after `#define N 1 << 10`. */
static bool has_hidden_operator(const struct node *node)
{
	if ((node->kind == NODE_BINARY || node->kind == NODE_IF) &&
	    kid(node, 0)->span.end > kid(node, 1)->span.begin)
		return !node->in_parentheses;
	bool is_operation = node->kind == NODE_BINARY || node->kind == NODE_UNARY || node->kind == NODE_CAST;
	for (size_t at = 0; is_operation && at < node->kids.count; at++)
		if (has_hidden_operator(kid(node, at)))
			return true;
	return false;
}

static bool is_unsigned(const struct node *node, const void *unused)
{
	(void)unused;
	return node->type.class == TYPE_INTEGER && !node->type.is_signed && node->kind != NODE_CAST &&
	       node->kind != NODE_INTEGER;
}

static bool is_not_whole(const struct node *node)
{
	bool is_operation = node->kind == NODE_BINARY || node->kind == NODE_CAST;
	for (size_t at = 0; is_operation && at < node->kids.count; at++)
		if (is_not_whole(kid(node, at)))
			return true;
	return node->type.class == TYPE_FLOATING || node->type.class == TYPE_POINTER;
}

/** A variable that the nest declares or sets, but for the counters around the loop. */
static bool varies_in_nest(const struct node *node, const void *context)
{
	const struct bound_reader *reader = context;
	const struct node *once = reader->nest->study.loop;
	if (node->kind != NODE_VARIABLE)
		return false;
	for (const struct part *outer = reader->loop->loop; outer; outer = outer->loop)
		if (outer->counted->header.counter == node->variable)
			return false;
	vec_each(write, &touches_of(&reader->nest->study, node->variable)->writes)
		if (!(*write)->path.count)
			return true;
	return node->variable->declaration && node_is_within(node->variable->declaration, once);
}

/** Whether the counters count in the text as they do in the tree. A macro may hide one. */
static bool fits_tree(const struct bound_reader *reader, struct polynomial read, struct node *node)
{
	struct study *study = &reader->nest->study;
	struct polynomial rest = value_of(study, (struct expression){ node, &study->own });
	for (const struct part *outer = reader->loop->loop; outer; outer = outer->loop)
		rest = polynomial_subtract(rest, scaled(outer->counted->counter->value,
		                                        coefficient_of(&read, outer->counted->symbol)));
	return is_invariant(study, rest) && !node_find(node, varies_in_nest, reader);
}

static struct polynomial read_end(struct loop_nest *nest, const struct part *loop, struct node *node,
                                  const char *text)
{
	struct bound_reader reader = { nest, loop, text, node_find(node, is_unsigned, NULL),
		                       is_unsigned(node_without_casts(node), NULL) };
	bool is_opaque = !nest->is_fortran && (has_hidden_operator(node) || is_not_whole(node));
	struct polynomial value = is_opaque ? read_atom(&reader, text_of_string(text), true)
	                                    : read_sum(&reader, text_of_string(text));
	bool is_converted =
		node->kind == NODE_CAST && kid(node, 0)->type.class == TYPE_FLOATING && *text != '(';
	return !is_converted && fits_tree(&reader, value, node) ? value : POLYNOMIAL_UNKNOWN;
}

static bool may_fault_or_wrap(const struct node *node, const void *unused)
{
	(void)unused;
	if (node->kind == NODE_POINTEE) {
		const struct variable *pointer = kid(node, 0)->variable;
		return !pointer || !(pointer->is_reference || pointer == node->function->self);
	}
	if (node->kind == NODE_BINARY && (node->op == OP_DIVIDE || node->op == OP_REMAINDER))
		return kid(node, 1)->kind != NODE_INTEGER;
	return node->kind == NODE_ELEMENT || (node->kind == NODE_CALL && !is_in_fortran(node)) ||
	       (node->kind == NODE_BINARY && node->op == OP_SUBTRACT && is_unsigned(node, NULL));
}

int header_margin(const struct header *header)
{
	bool is_inclusive = header->comparison == OP_AT_MOST || header->comparison == OP_AT_LEAST;
	return is_inclusive ? 0 : header->counts_down ? 1 : -1;
}

const char *read_bounds(struct loop_nest *nest, struct part *loop, const struct header_ends *ends)
{
	struct counted *counted = loop->counted;
	const struct header *header = &counted->header;
	counted->start = read_end(nest, loop, header->start, ends->start);
	counted->end = plus(read_end(nest, loop, header->bound, ends->bound), header_margin(header));
	counted->is_risky = header->comparison == OP_UNEQUAL ||
	                    node_find(header->start, may_fault_or_wrap, NULL) ||
	                    node_find(header->bound, may_fault_or_wrap, NULL);
	if (header->counts_down && !header_margin(header) && !header->counter->type.is_signed)
		return "its unsigned counter may wrap below its bound";
	return counted->start.is_unknown || counted->end.is_unknown
	               ? "its bounds are not fixed, nor sums of the counters around it"
	               : NULL;
}
