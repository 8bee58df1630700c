// Expressions and intrinsic functions.
#include "source/fortran/lower.h"

// By the type of their results. None of them changes anything.
static const char INTEGER_FUNCTIONS[] = " bit_size ceiling count digits exponent findloc floor iabs iachar "
					"ichar idim idint idnint ifix index int"
					" isign kind lbound leadz len len_trim maskl maskr max1 maxloc min1 "
					"minloc nint popcnt poppar precision"
					" radix range scan selected_int_kind selected_real_kind shape size "
					"storage_size trailz ubound verify ";
static const char REAL_FUNCTIONS[] = " aimag amax0 amin0 bessel_jn bessel_yn cabs cdabs dble dfloat dimag "
				     "dprod dreal float imag real sngl ";
static const char COMPLEX_FUNCTIONS[] = " cmplx dcmplx ";
static const char LOGICAL_FUNCTIONS[] =
	" all allocated any associated bge bgt ble blt btest isnan lge lgt lle llt logical parity present ";
static const char CHARACTER_FUNCTIONS[] = " achar char new_line ";
// These have the type of their first argument, or a wider one's.
static const char GENERIC_FUNCTIONS[] =
	" abs acos acosh adjustl adjustr aint alog alog10 amax1 amin1 amod anint asin asinh atan atan2 atanh"
	" bessel_j0 bessel_j1 bessel_y0 bessel_y1 ccos cdexp cdlog cdsqrt cexp clog conjg cos cosh cshift "
	"csin"
	" csqrt dabs dacos dasin datan datan2 dconjg dcos dcosh ddim derf derfc dexp dim dint dlog dlog10 "
	"dmax1"
	" dmin1 dmod dnint dot_product dshiftl dshiftr dsign dsin dsinh dsqrt dtan dtanh eoshift epsilon erf "
	"erfc"
	" erfc_scaled exp fraction gamma huge hypot iall iand iany ibclr ibits ibset ieor ior iparity ishft"
	" ishftc log log10 log_gamma matmul max max0 maxval merge merge_bits min min0 minval mod modulo "
	"nearest"
	" norm2 not pack product repeat reshape scale shifta shiftl shiftr sign sin sinh spacing spread sqrt "
	"sum"
	" tan tanh tiny transfer transpose trim unpack algama cdcos cdsin dgamma dlgama lshift null rshift ";
// These look only at the type of their argument.
static const char TYPE_INQUIRIES[] = " bit_size digits epsilon huge kind precision radix range tiny ";

// The intrinsic procedures, gfortran's among them, that have effects or depend on more than their arguments.
static const char RUNTIME_PROCEDURES[] =
	" abort command_argument_count cpu_time date_and_time dtime etime execute_command_line exit flush"
	" get_command get_command_argument get_environment_variable getarg getenv iargc irand move_alloc "
	"mvbits"
	" rand random_init random_number random_seed second sleep srand system system_clock time ";

/** What an assignment's right side is lowered for. */
struct operands {
	const struct expression *target; // or NULL
	const struct reference *twin;
};

static enum value_class result_class(const char *name)
{
	return is_listed(name, INTEGER_FUNCTIONS)     ? CLASS_INTEGER
	       : is_listed(name, REAL_FUNCTIONS)      ? CLASS_REAL
	       : is_listed(name, COMPLEX_FUNCTIONS)   ? CLASS_COMPLEX
	       : is_listed(name, LOGICAL_FUNCTIONS)   ? CLASS_LOGICAL
	       : is_listed(name, CHARACTER_FUNCTIONS) ? CLASS_CHARACTER
	                                              : CLASS_UNKNOWN;
}

bool is_runtime_name(const char *name)
{
	return is_listed(name, RUNTIME_PROCEDURES);
}

bool is_intrinsic_name(const char *name)
{
	return result_class(name) || is_listed(name, GENERIC_FUNCTIONS) || is_runtime_name(name);
}

static bool is_intrinsic_call(struct scope *scope, const struct expression *call)
{
	if (!is_function_call(scope, call) || call->left->kind != EXPRESSION_NAME ||
	    !is_intrinsic_name(call->left->name) || is_runtime_name(call->left->name))
		return false;
	const struct entity *entity = scope_find(scope, call->left->name);
	return !(entity->traits & (TRAIT_PROCEDURE | TRAIT_DUMMY | TRAIT_TYPE | TRAIT_RESULT));
}

static struct type type_of_class(enum value_class class)
{
	return type_of_value((struct value_type){ class, .size = 4 });
}

static struct type wider(struct type a, struct type b)
{
	if (!type_is_arithmetic(&a) || !type_is_arithmetic(&b))
		return a.class == b.class ? a : TYPE_NONE;
	if (a.class != b.class)
		return a.class > b.class ? a : b;
	if (type_details(&a)->is_complex != type_details(&b)->is_complex)
		return type_details(&a)->is_complex ? a : b;
	return a.size >= b.size ? a : b;
}

static struct node *binary(struct instance *in, enum binary op, struct node *left, struct node *right)
{
	bool is_test = op >= OP_LESS && op <= OP_UNEQUAL;
	struct node *node =
		lower_node(in, NODE_BINARY, is_test ? TYPE_LOGICAL : wider(left->type, right->type));
	node->op = op;
	node->type.is_volatile = false;
	return node_add(node_add(node, left), right);
}

static struct node *library_pair(struct instance *in, const char *name, struct node *left, struct node *right)
{
	return node_add(
		node_add(lower_call_node(in, CALL_LIBRARY, name, wider(left->type, right->type)), left),
		right);
}

static struct node *literal(struct instance *in, struct type type, const char *name)
{
	struct node *node = lower_node(in, NODE_LITERAL, type);
	node->name = name;
	return node;
}

static struct node *lower_literal(struct instance *in, const struct expression *constant)
{
	const char *text = keep_format("%.*s", (int)constant->length, constant->text);
	if (after_word(text, ".true.") || after_word(text, ".false.")) {
		struct node *truth = lower_integer(in, text[1] == 't');
		truth->type = TYPE_LOGICAL;
		return truth;
	}
	if (!strchr(text, '\''))
		return literal(in, type_of_class(*text == '*' ? CLASS_INTEGER : CLASS_REAL), text);
	// The statement does not hold the text, so no two are equal. B, O and Z make numbers.
	return literal(
		in, type_of_class(strchr("boz", *text) && text[1] == '\'' ? CLASS_INTEGER : CLASS_CHARACTER),
		keep_format("%p", (const void *)constant));
}

static bool has_class(const struct node *operand, enum type_class class)
{
	return operand && operand->type.class == class;
}

/** With a type that is not known it may be no call at all, as a function of the library's may be. */
static struct node *defined_operation(struct instance *in, struct node *left, struct node *right,
                                      bool may_be_intrinsic)
{
	struct node *call = lower_call_node(in, CALL_UNKNOWN, ANY_CALLEE, TYPE_NONE);
	call->calls_library = may_be_intrinsic;
	return node_add(node_add(lower_binding(in, call, BINDING_OPERATOR), left), right);
}

static struct node *lower_operation(struct instance *in, const struct expression *operation,
                                    struct node *left, struct node *right)
{
	static const struct {
		const char *name;
		enum binary op;
	} operators[] = { { "+", OP_ADD },       { "-", OP_SUBTRACT },    { "*", OP_MULTIPLY },
		          { "/", OP_DIVIDE },    { "<", OP_LESS },        { ">", OP_GREATER },
		          { "<=", OP_AT_MOST },  { ">=", OP_AT_LEAST },   { "==", OP_EQUAL },
		          { "/=", OP_UNEQUAL },  { ".and.", OP_ALL },     { ".or.", OP_ANY },
		          { ".eqv.", OP_EQUAL }, { ".neqv.", OP_UNEQUAL } };
	const char *name = operation->name;
	if (strcmp(name, "defined") == 0 || has_class(left, TYPE_PLAIN) || has_class(right, TYPE_PLAIN))
		return defined_operation(in, left, right, false);
	if (has_class(left, TYPE_OTHER) || has_class(right, TYPE_OTHER))
		return defined_operation(in, left, right, true);
	if (!left) {
		struct node *unary = node_like(right, NODE_UNARY, right, NULL);
		unary->op = *name == '-' ? OP_MINUS : *name == '+' ? OP_PLUS : OP_NOT;
		return unary;
	}
	for (size_t at = 0; at < ARRAY_LENGTH(operators); at++)
		if (strcmp(name, operators[at].name) == 0)
			return binary(in, operators[at].op, left, right);
	return library_pair(in, name, left, right);
}

/** SIZE, LBOUND, UBOUND or SHAPE of a whole array; or NULL. */
static struct node *lower_inquiry(struct instance *in, const char *name, const struct expression *argument)
{
	const struct entity *array = argument->kind != EXPRESSION_APPLY && expression_root(argument)
	                                     ? last_entity(in->scope, argument)
	                                     : NULL;
	if (!array || !array->rank || array->rank > MOST_RANK ||
	    !is_listed(name, " size lbound ubound shape "))
		return NULL;
	const struct expression *dim = argument->next;
	int64_t dimension = 1;
	bool is_size = strcmp(name, "size") == 0,
	     has_dim = dim && (!dim->keyword || strcmp(dim->keyword, "dim") == 0);
	bool is_one = has_dim ? strcmp(name, "shape") != 0 && constant_value(in->scope, dim, &dimension) &&
	                                dimension > 0 && dimension <= array->rank
	                      : is_size && array->rank == 1;
	if (is_one && !is_size)
		return lower_bound(in, argument, dimension - 1, *name == 'u');
	if (is_one)
		return lower_extent(in, argument, dimension - 1, NULL);
	struct node *call = lower_call_node(in, CALL_LIBRARY, name, TYPE_INDEX);
	for (unsigned end = 0; end < 2 * array->rank; end++)
		node_add(call, lower_bound(in, argument, end / 2, end % 2));
	return lower_items(in, call, dim);
}

static struct node *lower_operand(struct instance *in, const struct expression *expression,
                                  const struct operands *operands);

/** The intrinsics that the analysis knows as operations; or NULL. */
static struct node *lower_combination(struct instance *in, const char *name, const struct expression *first,
                                      const struct operands *operands)
{
	const char *extreme = is_listed(name, " max max0 amax1 dmax1 ")   ? "max"
	                      : is_listed(name, " min min0 amin1 dmin1 ") ? "min"
	                                                                  : NULL;
	if (!first->next || !(extreme || is_listed(name, " iand ior ieor ")))
		return NULL;
	struct node *value = lower_operand(in, first, operands);
	each_item(argument, first->next) {
		struct node *other = lower_operand(in, argument, operands);
		value = extreme ? library_pair(in, extreme, value, other)
		                : binary(in,
		                         name[1] == 'a'   ? OP_AND
		                         : name[1] == 'o' ? OP_OR
		                                          : OP_XOR,
		                         value, other);
	}
	return value;
}

static struct type generic_result(const struct node *call)
{
	struct type type = kid(call, 0)->type;
	if (call->kids.count > 1 && is_listed(call->name, " dot_product matmul "))
		return wider(type, kid(call, 1)->type);
	if (call->kids.count > 1 && strcmp(call->name, "transfer") == 0)
		return kid(call, 1)->type;
	return strcmp(call->name, "abs") == 0 && type.class == TYPE_FLOATING ? type_of_class(CLASS_REAL)
	                                                                     : type;
}

static struct node *lower_intrinsic(struct instance *in, const struct expression *call,
                                    const struct operands *operands)
{
	const char *name = call->left->name;
	const struct expression *first = call->items;
	struct node *node =
		first ? lower_inquiry(in, name, first) ?: lower_combination(in, name, first, operands) : NULL;
	if (node)
		return node;
	struct type type = type_of_class(result_class(name));
	const struct entity *subject =
		first && first->kind == EXPRESSION_NAME ? scope_find(in->scope, first->name) : NULL;
	if (subject && is_listed(name, TYPE_INQUIRIES))
		return literal(in, type.class ? type : type_of_part(subject, 0),
		               keep_format("%s %p", name, (const void *)subject));
	if (subject && is_listed(name, " len present ") &&
	    !(subject->traits & (TRAIT_ALLOCATABLE | TRAIT_POINTER)))
		return node_add(lower_call_node(in, CALL_LIBRARY, name, type),
		                lower_variable(in, shape_of(in, subject)));
	node = lower_items(in, lower_call_node(in, CALL_LIBRARY, name, type), first);
	if (!type.class && first)
		node->type = generic_result(node);
	if (first && !first->keyword && node->kids.count == 2 && node->type.class == TYPE_INTEGER &&
	    strcmp(name, "mod") == 0)
		return binary(in, OP_REMAINDER, kid(node, 0), kid(node, 1));
	return node;
}

/** An array constructor or a complex constant. */
static struct node *lower_list(struct instance *in, const struct expression *list)
{
	const struct expression *end = NULL;
	size_t binding_count = in->bindings.count;
	struct node *loop = lower_implied_do(in, list, true, &end), *node = lower_opaque(in, TYPE_NONE, loop);
	for (const struct expression *item = list->items; item != end; item = item->next) {
		struct node *value = lower_value(in, item);
		node->type = value->type;
		node_add(loop ? kid(loop, LOOP_BODY) : node, value);
	}
	if (!loop && *list->name == ')')
		node->type = type_of_class(CLASS_COMPLEX);
	in->bindings.count = binding_count;
	return node;
}

static struct node *lower_designator(struct instance *in, const struct expression *designator,
                                     const struct operands *operands)
{
	const struct entity *root = scope_find(in->scope, expression_root(designator)->name);
	if (root->traits & TRAIT_PROCEDURE &&
	    designator->kind == EXPRESSION_NAME) { // it is passed on, and may be called
		struct node *call = lower_call_node(in, CALL_UNKNOWN, ANY_CALLEE, TYPE_NONE);
		lower_may_run(in, call, in->scope,
		              &(struct expression){ EXPRESSION_NAME, .name = designator->name });
		return call;
	}
	if (root->traits & TRAIT_CONSTANT && !root->rank && designator->kind == EXPRESSION_NAME)
		return literal(in, type_of_part(root, 0),
		               keep_format("%s %p", root->name, (const void *)root));
	struct reference reference = { .twin = expressions_are_equal(designator, operands->target)
		                                       ? operands->twin
		                                       : NULL };
	struct node *object = lower_object(in, designator, &reference);
	return reference.loops ? lower_opaque(in, object->type, lower_over(&reference, object)) : object;
}

static struct node *lower_operand(struct instance *in, const struct expression *expression,
                                  const struct operands *operands)
{
	int64_t number;
	expression = expression_without_brackets(expression);
	if (!expression)
		return NULL;
	if (expression->kind == EXPRESSION_INTEGER)
		return lower_integer(in, expression->value);
	if (constant_value(in->scope, expression, &number))
		return lower_integer(in, number);
	struct node *node;
	switch (expression->kind) {
	case EXPRESSION_LITERAL:
		return lower_literal(in, expression);
	case EXPRESSION_LIST:
		return lower_list(in, expression);
	case EXPRESSION_OPERATOR:
		node = lower_operand(in, expression->left, operands);
		return lower_operation(in, expression, node, lower_operand(in, expression->right, operands));
	case EXPRESSION_RANGE:
		node = lower_opaque(in, TYPE_INDEX, lower_value(in, expression->left));
		return node_add(node_add(node, lower_value(in, expression->right)),
		                lower_value(in, expression->stride));
	default:
		if (is_intrinsic_call(in->scope, expression))
			return lower_intrinsic(in, expression, operands);
		return is_function_call(in->scope, expression) ? lower_call(in, expression)
		                                               : lower_designator(in, expression, operands);
	}
}

struct node *lower_elemental(struct instance *in, const struct expression *expression,
                             const struct expression *target, const struct reference *twin)
{
	return lower_operand(in, expression, &(struct operands){ target, twin });
}

struct node *lower_value(struct instance *in, const struct expression *expression)
{
	return lower_elemental(in, expression, NULL, NULL);
}

struct node *lower_items(struct instance *in, struct node *parent, const struct expression *first)
{
	each_item(item, first)
		node_add(parent, lower_value(in, item));
	return parent;
}
