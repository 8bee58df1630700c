// What the C and C++ libraries' functions are known to do. errno does not count as a write.
#include "core/text.h"
#include "source/c/build.h"

// Each also with the suffix f or l.
static const char mathematics[] =
	" acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 expm1 "
	"fabs"
	" fdim floor fma fmax fmin fmod frexp hypot ilogb j0 j1 jn ldexp llrint llround log log10 log1p log2 "
	"logb"
	" lrint lround modf nan nearbyint nextafter pow remainder remquo rint round scalbn sin sincos sinh "
	"sqrt"
	" tan tanh tgamma trunc y0 y1 yn cabs carg ccos cexp cimag clog conj cpow creal csin csqrt huge_val "
	"inf"
	" clz clzl ctz ctzl ffs ffsl popcount popcountl parity parityl isnan isinf signbit ";
static const char self_contained[] =
	" abs labs llabs div ldiv lldiv isfinite isnormal isinf_sign fpclassify isgreater isless expect"
	" bswap16 bswap32 bswap64 prefetch constant_p unreachable assume_aligned add_overflow sub_overflow"
	" mul_overflow is_constant_evaluated strlen strnlen strcmp strncmp strcasecmp strncasecmp strchr "
	"strrchr"
	" strstr strspn strcspn memchr memcmp memcpy memmove memset bzero strcpy strncpy strcat strncat atoi "
	"atol"
	" atof strtol strtoul strtod isalnum isalpha isblank iscntrl isdigit isgraph islower isprint ispunct"
	" isspace isupper isxdigit tolower toupper __ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc "
	"htonl"
	" htons ntohl ntohs va_start va_end va_copy rand_r sprintf snprintf __assert_fail ";
static const char allocators[] = " malloc calloc aligned_alloc strdup strndup free ";
static const char algorithms[] = " min max clamp gcd lcm swap fill fill_n copy copy_n iota reverse sort "
				 "stable_sort nth_element accumulate"
				 " inner_product count find equal min_element max_element lower_bound "
				 "upper_bound binary_search distance"
				 " to_string make_pair norm arg polar real imag operator+ operator- "
				 "operator* operator/ operator== operator!="
				 " operator< operator> operator<= operator>= ";
static const char reading_algorithms[] = " accumulate inner_product count find equal min_element max_element "
					 "lower_bound upper_bound binary_search"
					 " distance ";
static const char indexed[] = " vector array deque basic_string valarray ";
static const char other_containers[] =
	" list forward_list map multimap set multiset unordered_map unordered_multimap unordered_set"
	" unordered_multiset queue stack priority_queue bitset pair complex allocator ";
static const char views[] = " span basic_string_view initializer_list unique_ptr shared_ptr __shared_ptr"
			    " __shared_ptr_access ";

bool library_is_bit_vector(CXType type)
{
	return strcmp(standard_name_of(type), "vector") == 0 &&
	       clang_Type_getTemplateArgumentAsType(type, 0).kind == CXType_Bool;
}

bool library_is_container(CXType type)
{
	return is_listed(standard_name_of(type), indexed) ||
	       is_listed(standard_name_of(type), other_containers);
}

static CXType class_of(const struct call *call)
{
	return clang_getCanonicalType(clang_getCursorType(clang_getCursorSemanticParent(call->callee)));
}

static bool is_named(const struct call *call, const char *names)
{
	return is_listed(call->name, names);
}

static struct node *element_of(const struct call *call, struct node *subscript)
{
	struct node *node = node_like(call->node, NODE_ELEMENT, call->object, subscript);
	node->is_owned = strcmp(standard_name_of(class_of(call)), "array") != 0;
	return node;
}

static struct node *address_in(const struct call *call, struct node *subscript)
{
	struct node *element = element_of(call, subscript);
	element->type = type_of(target_of(clang_type(&call->node->type)));
	struct node *address = make_address(element);
	address->type = call->node->type;
	return address;
}

static struct node *indexed_operation(const struct call *call, struct node *argument)
{
	const struct node *model = call->node;
	if (argument && is_named(call, " operator[] at ") && argument->type.class < TYPE_FLOATING)
		return element_of(call, argument);
	if (is_named(call, " fill ") && type_is_inert(class_of(call)))
		return make_assignment(model, OP_ASSIGN, call->object,
		                       node_like(call->object, NODE_OTHER, argument, NULL));
	if (is_named(call, " front "))
		return element_of(call, make_integer(model, 0));
	if (is_named(call, " back ") && strcmp(standard_name_of(class_of(call)), "array") == 0 &&
	    model->type.size)
		return element_of(
			call,
			make_integer(model, (int64_t)(type_of(class_of(call)).size / model->type.size) - 1));
	if (is_named(call, " back "))
		return element_of(call, node_like(make_integer(model, 0), NODE_OTHER, NULL, NULL));
	if (model->type.class == TYPE_POINTER && is_named(call, " data c_str begin cbegin "))
		return address_in(call, make_integer(model, 0));
	if (model->type.class == TYPE_POINTER && is_named(call, " end cend rbegin rend crbegin crend "))
		return address_in(call, node_like(make_integer(model, 0), NODE_OTHER, NULL, NULL));
	return NULL;
}

static struct node *view_operation(const struct call *call, struct node *argument)
{
	if (!is_named(call, " operator[] operator* operator-> get data begin "))
		return NULL;
	struct node *pointer = make_notional_member(call->node, call->object, TYPE_POINTER);
	return is_named(call, " operator[] operator* ") ? make_pointee(call->node, pointer, argument)
	                                                : pointer;
}

static bool is_reversed(const struct node *iterator)
{
	return type_details(&iterator->type)->is_reversed;
}

static struct node *negated(struct node *value)
{
	struct node *node = node_like(value, NODE_UNARY, value, NULL);
	node->op = OP_MINUS;
	return node;
}

/** A reverse iterator points to the element before its base. */
static struct node *converted_iterator(const struct node *model, struct node *from)
{
	return is_reversed(model) == is_reversed(from)
	               ? from
	               : make_binary(model, is_reversed(model) ? OP_SUBTRACT : OP_ADD, from,
	                             make_integer(model, 1));
}

static struct node *iterator_arithmetic(const struct call *call, struct node *left, struct node *right)
{
	static const struct {
		const char *name;
		enum binary forward, reversed;
	} rows[] = {
		{ "operator+", OP_ADD, OP_SUBTRACT },      { "operator-", OP_SUBTRACT, OP_ADD },
		{ "operator<", OP_LESS, OP_GREATER },      { "operator>", OP_GREATER, OP_LESS },
		{ "operator<=", OP_AT_MOST, OP_AT_LEAST }, { "operator>=", OP_AT_LEAST, OP_AT_MOST },
		{ "operator==", OP_EQUAL, OP_EQUAL },      { "operator!=", OP_UNEQUAL, OP_UNEQUAL },
	};
	if (is_reversed(left) && is_reversed(right) && is_named(call, " operator- "))
		return make_binary(call->node, OP_SUBTRACT, right, left);
	for (size_t at = 0; at < ARRAY_LENGTH(rows); at++)
		if (strcmp(call->name, rows[at].name) == 0)
			return make_binary(call->node,
			                   is_reversed(left) ? rows[at].reversed : rows[at].forward, left,
			                   right);
	return NULL;
}

static struct node *iterator_operation(const struct call *call, struct node *left, struct node *right)
{
	const struct node *model = call->node;
	if (model->is_constructor || is_named(call, " base "))
		return converted_iterator(model, left);
	if (is_named(call, " operator-> "))
		return left;
	if (is_named(call, " operator* operator[] "))
		return make_pointee(model, left, right && is_reversed(left) ? negated(right) : right);
	if (is_named(call, " operator++ operator-- operator+= operator-= ")) {
		bool is_by_one = is_named(call, " operator++ operator-- ");
		struct node *node = make_assignment(
			model, !strchr(call->name, '+') == is_reversed(left) ? OP_ADD : OP_SUBTRACT, left,
			is_by_one ? make_integer(model, 1) : right);
		node->is_postfix = is_by_one && right;
		return node;
	}
	return right ? iterator_arithmetic(call, left, right) : NULL;
}

// One bit of a vector<bool> or bitset: writing it writes the whole.
static struct node *bit_operation(const struct call *call, struct node *argument)
{
	struct node *lookup = call->object;
	if (lookup->kind != NODE_CALL || lookup->op != CALL_CONTAINER)
		return NULL;
	kid(lookup, 0)->is_readonly = clang_CXXMethod_isConst(call->callee);
	return node_like(call->node, NODE_OTHER, lookup, argument);
}

static struct node *complex_operation(const struct call *call, struct node *first, struct node *second)
{
	static const char signs[] = "+-*/=";
	static const enum binary operators[] = { OP_ADD, OP_SUBTRACT, OP_MULTIPLY, OP_DIVIDE, OP_ASSIGN };
	if (!first || !(call->object || second) ||
	    !is_named(call, " operator+ operator- operator* operator/ operator= operator+= operator-= "
	                    "operator*= operator/= "))
		return NULL;
	enum binary op = operators[strchr(signs, call->name[strlen("operator")]) - signs];
	return call->object ? make_assignment(call->node, op, call->object, first)
	                    : make_binary(call->node, op, first, second);
}

struct node *library_operation(const struct call *call)
{
	if (!*standard_name(call->callee))
		return NULL;
	const char *class = standard_name_of(class_of(call));
	struct node *first = call->arguments.count ? call->arguments.items[0] : NULL;
	struct node *second = call->arguments.count > 1 ? call->arguments.items[1] : NULL;
	if (type_details(&call->node->type)->is_complex && (!call->object || is_listed(class, " complex ")))
		return complex_operation(call, first, second);
	if (!call->object) {
		bool is_iterator = first && (type_details(&first->type)->is_iterator ||
		                             (call->node->is_constructor && is_reversed(call->node)));
		return is_iterator ? iterator_operation(call, first, second) : NULL;
	}
	if (type_details(&call->object->type)->is_iterator)
		return iterator_operation(call, call->object, first);
	if (is_listed(class, " _Bit_reference "))
		return bit_operation(call, first);
	if (is_named(call, " size length ") &&
	    (library_is_container(class_of(call)) || is_listed(class, views)))
		return make_notional_member(call->node, call->object, TYPE_INTEGER);
	if (is_listed(class, views))
		return view_operation(call, first);
	return is_listed(class, indexed) && !library_is_bit_vector(class_of(call))
	               ? indexed_operation(call, first)
	               : NULL;
}

static bool is_mathematical(const char *name)
{
	size_t length = strlen(name);
	return is_listed(name, mathematics) ||
	       (length && strchr("fl", name[length - 1]) &&
	        is_listed(keep_format("%.*s", (int)length - 1, name), mathematics));
}

// As `double fmax(double, double);` without its header. The name is the library's all the same.
static bool declares_mathematics(const struct call *call)
{
	bool is_alike = is_mathematical(call->name) && call->node->type.class == TYPE_FLOATING &&
	                strcmp(keep_string(clang_Cursor_getMangling(call->callee)), call->name) == 0;
	vec_each(argument, &call->arguments)
		is_alike &= type_is_arithmetic(&(*argument)->type);
	return is_alike;
}

// Operators of streams and of other classes that we know nothing about do not count.
static bool has_known_arguments(const struct call *call)
{
	vec_each(argument, &call->arguments) {
		CXType type = clang_type(&(*argument)->type);
		bool is_foreign = (*argument)->type.class >= TYPE_PLAIN && *standard_name_of(type) &&
		                  !library_is_container(type) && !is_listed(standard_name_of(type), views);
		if (!type_is_inert(type) || is_foreign)
			return false;
	}
	return true;
}

enum call_kind library_call_kind(const struct call *call)
{
	const char *name = call->name;
	bool is_builtin = starts_with(name, "__builtin_");
	if (call->callee.kind != CXCursor_FunctionDecl) {
		if (!library_is_container(class_of(call)))
			return CALL_UNKNOWN;
		// Growing a container of the program's classes runs their constructors.
		bool is_harmless = is_named(call, " empty begin end cbegin cend top front back ") ||
		                   (type_is_inert(class_of(call)) && has_known_arguments(call));
		return !is_harmless ? CALL_UNKNOWN : call->object ? CALL_CONTAINER : CALL_LIBRARY;
	}
	if (!is_builtin && !cursor_is_system(call->callee) &&
	    !cursor_is_system(clang_getCanonicalCursor(call->callee)) && !declares_mathematics(call))
		return CALL_UNKNOWN;
	if (!cursor_is_system(call->callee) &&
	    clang_isCursorDefinition(clang_getCursorDefinition(call->callee)))
		return CALL_UNKNOWN; // the program's own version
	name += is_builtin ? strlen("__builtin_") : 0;
	if (is_listed(name, allocators))
		return CALL_ALLOCATE;
	if (is_mathematical(name) || is_listed(name, self_contained))
		return CALL_LIBRARY;
	return is_listed(standard_name(call->callee), algorithms) && has_known_arguments(call) ? CALL_LIBRARY
	                                                                                       : CALL_UNKNOWN;
}

bool library_only_looks(const struct call *call)
{
	if (call->node->op == CALL_LIBRARY)
		return is_named(call, reading_algorithms);
	return call->node->op == CALL_CONTAINER &&
	       (is_named(call, " begin end rbegin rend find lower_bound upper_bound equal_range at top front "
	                       "back ") ||
	        (is_named(call, " operator[] ") && library_is_bit_vector(class_of(call))));
}

bool library_ends_program(const struct call *call)
{
	if (is_named(call, " __builtin_trap __builtin_unreachable __builtin_abort "))
		return true;
	if (cursor_is_system(clang_getCanonicalCursor(call->callee)))
		return is_named(
			call,
			" abort exit _exit _Exit quick_exit terminate err errx verr verrx __assert_fail ");
	struct span span = span_of(call->callee);
	bool is_c = strcmp(keep_string(clang_Cursor_getMangling(call->callee)), call->name) == 0;
	return is_c &&
	       (text_has_word(span_text(&span), "_Noreturn") || text_has_word(span_text(&span), "noreturn") ||
	        strstr(keep_string(clang_getTypeSpelling(clang_getCursorType(call->callee))), "noreturn"));
}

bool library_calls_wrapped(const struct call *call)
{
	return is_named(call, " operator() ") && strcmp(standard_name_of(class_of(call)), "function") == 0;
}
