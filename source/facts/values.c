// An expression's value in one iteration, as a polynomial in invariants and counters.
// A subscript is taken not to wrap, since it would then miss its element.
#include <inttypes.h>

#include "source/facts/study.h"

enum { MOST_SHIFT = 31 };

unsigned symbol_kinds(const struct study *study, struct polynomial value)
{
	unsigned kinds = value.is_unknown ? ~0U : 0;
	for (unsigned term = 0; term < value.count; term++)
		for (unsigned at = 0; at < MOST_FACTORS && value.terms[term].factors[at]; at++)
			kinds |= symbol_at(study, value.terms[term].factors[at])->kind;
	return kinds;
}

bool is_invariant(const struct study *study, struct polynomial value)
{
	return symbol_kinds(study, value) <= SYMBOL_INVARIANT;
}

bool value_repeats(const struct study *study, struct polynomial value)
{
	each_term(term, value)
		each_factor(id, term) {
			const struct symbol *symbol = symbol_at(study, *id);
			if (symbol->divisor ? !value_repeats(study, symbol->dividend)
			                    : symbol->kind != SYMBOL_INVARIANT &&
			                              !(symbol->counter && symbol->counter->repeats))
				return false;
		}
	return !value.is_unknown;
}

static bool drops_sign(const struct node *node, const void *unused)
{
	(void)unused;
	return node->kind == NODE_CAST && kid(node, 0)->type.is_signed;
}

bool value_cannot_wrap(struct node *node, struct polynomial value)
{
	each_term(term, value)
		if (term->coefficient < 0 || (term->factors[0] && term->coefficient > UINT16_MAX))
			return false;
	return !node_find(node, drops_sign, NULL);
}

symbol_id symbol_add(struct study *study, struct symbol symbol)
{
	if (study->symbols.count == MOST_SYMBOLS)
		return 0;
	vec_push(&study->symbols, symbol);
	return study->symbols.count;
}

// Equal keys mean equal values. NULL is for what is not known.
static struct polynomial symbol_named(struct study *study, const char *key, struct symbol symbol)
{
	if (!key)
		return POLYNOMIAL_UNKNOWN;
	uint64_t digest = loop_source_digest(key, strlen(key));
	symbol_id *id = u64_map_get(&study->named_symbols, digest);
	if (!id) {
		u64_map_put(&study->named_symbols, digest, id = keep_new(symbol_id));
		*id = symbol_add(study, symbol);
	}
	return *id ? polynomial_symbol(*id) : POLYNOMIAL_UNKNOWN;
}

static struct polynomial invariant_named(struct study *study, const char *key)
{
	return symbol_named(study, key, (struct symbol){ .kind = SYMBOL_INVARIANT });
}

struct polynomial value_on_entry(struct study *study, const struct variable *variable)
{
	return symbol_named(study, keep_format("%p", (void *)variable),
	                    (struct symbol){ .kind = SYMBOL_INVARIANT, .variable = variable });
}

static const char *key_with(const struct study *study, const char *key, struct polynomial part)
{
	return key && is_invariant(study, part)
	               ? keep_format("%s %" PRIx64 ",", key, polynomial_hash(&part, 0))
	               : NULL;
}

static struct polynomial value_of_kid(struct study *study, struct expression parent, size_t at)
{
	return value_of(study, (struct expression){ kid(parent.node, at), parent.frame });
}

struct polynomial value_of_step(struct study *study, const struct stepping *step, struct frame *frame)
{
	struct polynomial amount = value_of(study, (struct expression){ step->amount, frame });
	return step->subtracts ? polynomial_negate(amount) : amount;
}

// Of a loop, no further out than the studied one, whose body holds this use of its counter.
static const struct counter *counter_used(struct study *study, struct expression use)
{
	if (!use.frame->caller && !node_is_within(use.node, study->loop))
		return NULL;
	for (struct node *inner = use.node; inner->parent && (inner != study->loop || use.frame->caller);
	     inner = inner->parent) {
		struct expression loop = { inner->parent, use.frame };
		if (loop.node->kind == NODE_LOOP && kid(loop.node, LOOP_BODY) == inner &&
		    node_mentions(kid(loop.node, LOOP_TEST), use.node->variable) &&
		    counter_of(study, loop)->variable == use.node->variable)
			return counter_of(study, loop);
	}
	return NULL;
}

static bool may_be_stale_copy(struct expression use)
{
	const struct variable *variable = use.node->variable;
	if (!use.frame->caller || variable->is_static)
		return false;
	vec_each(other, &variable->uses)
		if (use_may_change(*other))
			return true;
	return false;
}

static struct polynomial value_of_variable(struct study *study, struct expression use)
{
	const struct variable *variable = use.node->variable;
	const struct counter *counter = counter_used(study, use);
	if (counter)
		return counter->value;
	bool has_moved = false;
	struct expression definition = definition_of(study, use, &has_moved);
	if (definition.node)
		return has_moved ? POLYNOMIAL_UNKNOWN : value_of(study, definition);
	struct path path = path_of_object(study, use);
	if (path.root != ROOT_OUTER || variable->type.is_volatile || may_be_stale_copy(use))
		return POLYNOMIAL_UNKNOWN;
	return path_is_written(study, &path) ? value_of_linear(study, variable, use)
	                                     : value_on_entry(study, variable);
}

/** NULL unless it leads to the same place in each iteration. */
static const char *key_of_path(struct study *study, const struct path *path)
{
	const char *key = keep_format("%p", (void *)path_variable(path));
	for (unsigned at = 0; key && at < path->count; at++) {
		const struct node *member = path->steps[at].member;
		key = member ? keep_format("%s.%" PRId64 "%s", key, member->value,
		                           member->name ? member->name : "")
		             : key_with(study, keep_format("%s[", key), subscript_of(study, path, at));
	}
	return key;
}

static struct polynomial value_of_object(struct study *study, struct expression object)
{
	struct path path = path_of_object(study, object);
	if (path.mention.node && !path.count && !path.is_blurred)
		return value_of(study, path.mention);
	if (path.root != ROOT_OUTER || path.is_blurred || object.node->type.is_volatile ||
	    path_is_written(study, &path))
		return POLYNOMIAL_UNKNOWN;
	return invariant_named(study, key_of_path(study, &path));
}

static struct polynomial value_of_address(struct study *study, struct expression address)
{
	struct path path = path_of_target(study, address);
	const char *key = path_is_declared(&path) && !path.is_blurred ? key_of_path(study, &path) : NULL;
	return invariant_named(study, key ? keep_format("&%s", key) : NULL);
}

static struct polynomial value_of_operation(struct study *study, struct expression operation)
{
	const struct node *node = operation.node;
	const char *key = keep_format("%d %d %d %" PRIu64 " %d %s %" PRId64 "(", node->kind, node->op,
	                              node->type.class, node->type.size, node->type.is_signed,
	                              node->name ? node->name : "", node->is_open ? node->value : 0);
	for (size_t at = 0; key && at < node->kids.count; at++)
		key = node->kind == NODE_CALL && kid(node, at)->type.class >= TYPE_POINTER
		              ? NULL
		              : key_with(study, key, value_of_kid(study, operation, at));
	return invariant_named(study, key);
}

static struct polynomial quotient(struct study *study, struct polynomial dividend, int64_t divisor,
                                  bool truncates)
{
	int64_t number;
	if (dividend.is_unknown || divisor == 1)
		return dividend;
	if (polynomial_is_number(dividend, &number) && number >= 0)
		return polynomial_number(number / divisor);
	return symbol_named(
		study,
		keep_format("%" PRIx64 "/%" PRId64 " %d", polynomial_hash(&dividend, 0), divisor, truncates),
		(struct symbol){ .kind = symbol_kinds(study, dividend) ?: SYMBOL_INVARIANT,
	                         .dividend = dividend,
	                         .divisor = divisor,
	                         .truncates = truncates });
}

static struct polynomial remainder_of(struct study *study, struct polynomial dividend, int64_t divisor,
                                      bool truncates)
{
	return polynomial_subtract(dividend,
	                           polynomial_multiply(quotient(study, dividend, divisor, truncates),
	                                               polynomial_number(divisor)));
}

static bool is_low_mask(int64_t mask)
{
	return mask > 0 && mask < INT32_MAX && !(mask & (mask + 1));
}

// Low bits are the same whether or not the operand has wrapped.
static struct polynomial value_of_bits(struct study *study, enum binary op, struct polynomial left,
                                       int64_t mask)
{
	if (op == OP_AND && is_low_mask(mask))
		return remainder_of(study, left, mask + 1, false);
	if (op == OP_AND && is_low_mask(~mask))
		return polynomial_subtract(left, remainder_of(study, left, ~mask + 1, false));
	if ((op != OP_OR && op != OP_XOR) || !is_low_mask(mask))
		return POLYNOMIAL_UNKNOWN;
	struct polynomial low = remainder_of(study, left, mask + 1, false);
	struct polynomial ones = polynomial_add(polynomial_subtract(left, low), polynomial_number(mask));
	return op == OP_OR ? ones : polynomial_subtract(ones, low);
}

// A hash relies on the wrap of a product, and a quotient or remainder brings it back into range.
static bool keeps_high_bits(const struct node *node, struct polynomial dividend)
{
	bool may_wrap = !node->type.is_signed || node->function->unit->signed_may_wrap;
	each_term(term, dividend)
		if (may_wrap && node->type.size < sizeof(long) && term->factors[0] &&
		    llabs(term->coefficient) > 1)
			return false;
	return node->type.is_signed || value_cannot_wrap(kid(node, 0), dividend);
}

static struct polynomial value_by_number(struct study *study, const struct node *node, struct polynomial left,
                                         int64_t right)
{
	bool is_whole = keeps_high_bits(node, left);
	if (node->op == OP_LEFT && right >= 0 && right < MOST_SHIFT)
		return polynomial_multiply(left, polynomial_number(INT64_C(1) << right));
	if (node->op == OP_RIGHT && is_whole && right >= 0 && right < MOST_SHIFT)
		return quotient(study, left, INT64_C(1) << right, false);
	if ((node->op == OP_DIVIDE || node->op == OP_REMAINDER) && is_whole && right > 0 &&
	    right <= INT32_MAX)
		return (node->op == OP_DIVIDE ? quotient : remainder_of)(study, left, right,
		                                                         node->type.is_signed);
	return value_of_bits(study, node->op, left, right);
}

static struct polynomial value_of_binary(struct study *study, struct expression binary)
{
	const struct node *node = binary.node;
	// Two pointers differ by a number of elements, and a pointer that is a counter moves in elements.
	if (node->type.class != TYPE_INTEGER ||
	    (kid(node, 0)->type.class == TYPE_POINTER && node->op != OP_SUBTRACT))
		return value_of_operation(study, binary);
	struct polynomial left = value_of_kid(study, binary, 0), right = value_of_kid(study, binary, 1);
	int64_t number;
	if (node->op == OP_ADD)
		return polynomial_add(left, right);
	if (node->op == OP_SUBTRACT)
		return polynomial_subtract(left, right);
	if (node->op == OP_MULTIPLY)
		return polynomial_multiply(left, right);
	struct polynomial value = polynomial_is_number(right, &number)
	                                  ? value_by_number(study, node, left, number)
	                                  : POLYNOMIAL_UNKNOWN;
	return value.is_unknown ? value_of_operation(study, binary) : value;
}

static struct polynomial evaluate(struct study *study, struct expression expression)
{
	const struct node *node = expression.node;
	bool is_integer = node->type.class == TYPE_INTEGER && node->type.size >= sizeof(int);
	struct expression result;
	switch (node->kind) {
	case NODE_VARIABLE:
		return value_of_variable(study, expression);
	case NODE_MEMBER:
	case NODE_ELEMENT:
	case NODE_POINTEE:
		return value_of_object(study, expression);
	case NODE_ASSIGN:
		return kid(node, 0)->variable ? value_of_linear(study, kid(node, 0)->variable, expression)
		                              : POLYNOMIAL_UNKNOWN;
	case NODE_BINARY:
		return value_of_binary(study, expression);
	case NODE_UNARY:
		if (is_integer && node->op == OP_COMPLEMENT)
			return polynomial_subtract(polynomial_number(-1), value_of_kid(study, expression, 0));
		return is_integer && node->op == OP_MINUS
		               ? polynomial_negate(value_of_kid(study, expression, 0))
		               : value_of_operation(study, expression);
	case NODE_CAST:
		return is_integer && kid(node, 0)->type.class == TYPE_INTEGER
		               ? value_of_kid(study, expression, 0)
		               : value_of_operation(study, expression);
	case NODE_CALL:
		if (node->op == CALL_LIBRARY)
			return value_of_operation(study, expression);
		result = result_of(expression);
		return result.node ? value_of(study, result) : POLYNOMIAL_UNKNOWN;
	case NODE_ADDRESS:
		return value_of_address(study, expression);
	case NODE_IF:
	case NODE_LITERAL:
		return value_of_operation(study, expression);
	default:
		return POLYNOMIAL_UNKNOWN;
	}
}

static void note_use(struct study *study, struct expression expression, const struct polynomial *value)
{
	const struct term *term = value->terms;
	if (value->is_unknown || value->count != 1 || term->coefficient != 1 || !term->factors[0] ||
	    term->factors[1])
		return;
	struct symbol *symbol = &study->symbols.items[term->factors[0] - 1];
	if (!symbol->use && !expression.frame->caller && node_is_object(expression.node))
		symbol->use = expression.node;
}

struct polynomial value_of(struct study *study, struct expression expression)
{
	if (expression.node->kind == NODE_INTEGER)
		return polynomial_number(expression.node->value);
	struct polynomial *value = u64_map_get(&expression.frame->values, (uintptr_t)expression.node);
	if (!value) {
		value = arena_new(&study->bulk, struct polynomial);
		value->is_unknown = true; // the answer for a value that is made from itself
		u64_map_put(&expression.frame->values, (uintptr_t)expression.node, value);
		*value = evaluate(study, expression);
		note_use(study, expression, value);
	}
	return *value;
}

static struct polynomial value_of_addend(struct study *study, const struct addend *addend)
{
	struct polynomial value = value_of(study, addend->value);
	if (addend->value.node->type.class == TYPE_POINTER && is_invariant(study, value))
		return polynomial_number(0);
	return addend->is_negated ? polynomial_negate(value) : value;
}

static bool pointer_is_written(const struct study *study, struct path path, unsigned step)
{
	path.count = step;
	return path_is_written(study, &path);
}

struct polynomial subscript_of(struct study *study, const struct path *path, unsigned step)
{
	const struct step *at = &path->steps[step];
	struct polynomial sum = { .is_unknown = at->is_unknown || (step && at->kind == STEP_POINTER &&
		                                                   pointer_is_written(study, *path, step)) };
	for (unsigned addend = 0; addend < at->addend_count; addend++)
		sum = polynomial_add(sum, value_of_addend(study, &at->addends[addend]));
	return sum;
}
