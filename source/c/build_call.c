#include "core/text.h"
#include "source/c/build.h"

CXCursor callee_expression(CXCursor call)
{
	CXCursor cursor = call;
	do {
		cursor_list operands = cursor_operands(cursor);
		cursor = operands.count ? operands.items[0] : clang_getNullCursor();
		vec_free(&operands);
	} while (cursor.kind == CXCursor_UnexposedExpr || cursor.kind == CXCursor_ParenExpr);
	return cursor.kind == CXCursor_DeclRefExpr || cursor.kind == CXCursor_MemberRefExpr
	               ? cursor
	               : clang_getNullCursor();
}

// libclang does not show a default argument at the call.
static CXCursor argument_cursor(CXCursor cursor, unsigned at, CXCursor parameter)
{
	CXCursor argument = clang_Cursor_getArgument(cursor, at);
	if (argument.kind != CXCursor_UnexposedExpr || span_of(argument).file || cursor_is_system(parameter))
		return argument;
	CXCursor value = clang_Cursor_getVarDeclInitializer(parameter);
	return clang_Cursor_isNull(value) ? argument : value;
}

// False if it is not known what is called.
static bool read_call(struct function *function, CXCursor cursor, struct call *call)
{
	int count = clang_Cursor_getNumArguments(cursor), first = 0;
	bool is_operator = starts_with(call->name, "operator");
	bool is_method =
		call->callee.kind != CXCursor_FunctionDecl && !clang_CXXMethod_isStatic(call->callee);
	CXCursor named = callee_expression(cursor);
	if (call->callee.kind == CXCursor_Constructor)
		call->node->is_constructor = true;
	else if (is_method && is_operator && count == clang_Cursor_getNumArguments(call->callee) + 1)
		call->object = build_expression(function, clang_Cursor_getArgument(cursor, first++));
	else if (is_method && named.kind == CXCursor_MemberRefExpr)
		call->object = build_object(function, named);
	else if (is_method || (!is_operator && clang_Cursor_isNull(named)))
		return false;
	for (int at = first; at < count; at++) {
		CXCursor parameter = clang_Cursor_getArgument(call->callee, at - first);
		vec_push(&call->arguments,
		         build_expression(function, argument_cursor(cursor, at, parameter)));
	}
	return true;
}

static bool is_const(CXType type)
{
	struct type value = type_of(type);
	return clang_isConstQualifiedType(clang_type(&value)) ||
	       (value.class == TYPE_ARRAY && is_const(target_of(clang_type(&value))));
}

static struct node *bind(const struct call *call, struct node *argument, CXType parameter)
{
	if (!type_is_reference(parameter)) {
		CXType type = parameter.kind == CXType_Invalid ? clang_type(&argument->type) : parameter;
		argument->is_readonly = is_const(target_of(type)) || library_only_looks(call);
		return argument;
	}
	// The library only takes the value, so `std::max(m, x)` does not make `m` reachable.
	bool is_copied = is_const(parameter) ||
	                 is_listed(call->name, " make_pair emplace emplace_back emplace_front ");
	if (call->node->op >= CALL_LIBRARY && is_copied && argument->type.class < TYPE_ARRAY)
		return argument;
	argument = make_address(argument);
	argument->is_single = true;
	argument->is_readonly = is_const(parameter);
	return argument;
}

// libclang shows neither the parts that the compiler writes nor a field's default value.
static bool does_more_than_it_shows(const struct call *call)
{
	CXType type = clang_type(&call->node->type);
	if (clang_CXXMethod_isDefaulted(call->callee) && call->arguments.count)
		return type_hides_copying(type) || type_has_destructor(type);
	return call->node->is_constructor && (type_hides_construction(type) || type_has_destructor(type));
}

static struct node *moved_from(const struct call *call, struct node *source)
{
	CXType parameter = clang_getArgType(clang_getCanonicalType(clang_getCursorType(call->callee)), 0);
	if (parameter.kind != CXType_RValueReference || source->type.class != TYPE_CLASS ||
	    !node_is_object(source))
		return source;
	struct node *move = node_like(call->node, NODE_CALL, make_address(source), NULL);
	move->op = CALL_LIBRARY;
	move->name = "move";
	kid(move, 0)->is_single = true;
	return move;
}

// What the compiler's own constructors and assignments do, or NULL.
static struct node *memberwise_operation(const struct call *call)
{
	if (!clang_CXXMethod_isDefaulted(call->callee) || call->arguments.count > 1 ||
	    does_more_than_it_shows(call))
		return NULL;
	struct node *source = call->arguments.count ? moved_from(call, call->arguments.items[0]) : NULL;
	if (call->node->is_constructor)
		return node_like(call->node, NODE_OTHER, source, NULL);
	if (source && call->object && strcmp(call->name, "operator=") == 0)
		return make_assignment(call->node, OP_ASSIGN, call->object, source);
	return NULL;
}

// A variable of a class type is of just that class.
static bool may_be_overridden(CXCursor cursor, const struct call *call)
{
	CXType class =
		clang_getCanonicalType(clang_getCursorType(clang_getCursorSemanticParent(call->callee)));
	return clang_Cursor_isDynamicCall(cursor) &&
	       !(call->object && call->object->kind == NODE_VARIABLE &&
	         clang_equalTypes(clang_type(&call->object->variable->type), class));
}

static void choose_kind(struct function *function, CXCursor cursor, const struct call *call)
{
	struct node *node = call->node;
	node->name = call->name;
	node->op = library_call_kind(call);
	node->calls_library = cursor_is_system(clang_getCanonicalCursor(call->callee));
	node->never_returns = library_ends_program(call);
	if (is_listed(call->name,
	              " alloca __builtin_alloca setjmp _setjmp __sigsetjmp longjmp siglongjmp vfork "))
		node->flaw = keep_format("it calls %s", call->name);
	if (node->op != CALL_UNKNOWN)
		return;
	struct function *callee = unit_function(function->unit, call->callee);
	call_may_run(node, callee);
	hidden_callees(call, cursor);
	if (may_be_overridden(cursor, call) || does_more_than_it_shows(call) || library_calls_wrapped(call))
		return;
	node->callee = callee;
	if (callee && !type_has_destructor(clang_type(&node->type)))
		node->op = CALL_VISIBLE;
}

static struct node *finish_call(const struct call *call)
{
	struct node *node = call->node;
	if (call->object) {
		struct node *self = make_address(call->object);
		self->is_single = true;
		self->is_readonly = clang_CXXMethod_isConst(call->callee) || library_only_looks(call);
		node_add(node, self);
	}
	CXType type = clang_getCanonicalType(clang_getCursorType(call->callee));
	for (size_t at = 0; at < call->arguments.count; at++)
		node_add(node, bind(call, call->arguments.items[at], clang_getArgType(type, at)));
	bool gives_value = node->op == CALL_LIBRARY && node->type.class < TYPE_ARRAY;
	if (!type_is_reference(clang_getResultType(type)) || gives_value)
		return node;
	struct node *pointee = make_pointee(node, node, NULL);
	pointee->type = type_of(clang_getResultType(type));
	node->type = (struct type){ .class = TYPE_POINTER, .size = sizeof(void *) };
	return pointee;
}

static struct node *build_indirect_call(struct function *function, CXCursor cursor)
{
	cursor_list operands = cursor_operands(cursor);
	// A copy that the compiler may leave out has no callee either.
	bool is_elided = operands.count == 1 && clang_Cursor_getNumArguments(cursor) == 1;
	struct node *node = is_elided ? build_expression(function, operands.items[0])
	                              : node_new(function, NODE_CALL, cursor);
	for (size_t at = 0; !is_elided && at < operands.count; at++) {
		struct node *operand = build_expression(function, operands.items[at]);
		bool may_bind =
			at && operands.items[at].kind != CXCursor_UnexposedExpr && node_is_object(operand);
		operand->is_readonly = !at;
		node_add(node, may_bind ? make_address(operand) : operand);
	}
	if (!is_elided)
		hidden_operands(node, cursor);
	vec_free(&operands);
	return node;
}

struct node *build_call(struct function *function, CXCursor cursor)
{
	struct call call = { .node = node_new(function, NODE_CALL, cursor),
		             .callee = clang_getCursorReferenced(cursor) };
	call.name = cursor_name(call.callee);
	if (!cursor_is_function(call.callee) || !read_call(function, cursor, &call))
		return note_throwing(build_indirect_call(function, cursor), &call);
	struct node *node = library_operation(&call);
	if (!node && !(node = memberwise_operation(&call))) {
		choose_kind(function, cursor, &call);
		node = finish_call(&call);
	}
	vec_free(&call.arguments);
	return note_throwing(node, &call);
}
