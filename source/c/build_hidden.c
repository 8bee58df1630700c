// Functions of the program that a call may run, though the text names none of them there: destructors,
// overriders, callbacks and whatever a pointer leads to. See `may_run` of a node.
#include "source/c/build.h"

/** For calls through a pointer or a std::function. 0 for any other type. */
static uint64_t key_of_signature(CXType type)
{
	struct type value = type_of(type);
	type = clang_type(&value);
	if (strcmp(standard_name_of(type), "function") == 0)
		type = clang_getCanonicalType(clang_Type_getTemplateArgumentAsType(type, 0));
	else if (value.class == TYPE_POINTER)
		type = target_of(type);
	return type.kind == CXType_FunctionProto ? (uintptr_t)details_of(type) : 0;
}

/** The same for a virtual method and all that override it. */
static uint64_t key_of_virtual(CXCursor method)
{
	CXCursor *bases;
	unsigned count;
	clang_getOverriddenCursors(clang_getCanonicalCursor(method), &bases, &count);
	uint64_t key = count ? key_of_virtual(bases[0]) : (uintptr_t)clang_getCanonicalCursor(method).data[0];
	clang_disposeOverriddenCursors(bases);
	return key;
}

void offer_overrider(struct function *function, CXCursor method)
{
	if (clang_CXXMethod_isVirtual(method))
		unit_offer(function->unit, key_of_virtual(method), function);
}

void offer_by_pointer(struct function *function, CXCursor declaration)
{
	unit_offer(function->unit, key_of_signature(clang_getCursorType(declaration)), function);
}

static void add_key(struct node *call, uint64_t key)
{
	if (key)
		vec_push(&call->may_run, key);
}

struct members {
	struct node *call;
	bool (*matches)(CXCursor member);
	uint64_t key; // or 0; they are offered under it, rather than run by the call
};

static bool add_member(CXCursor member, void *context)
{
	const struct members *members = context;
	struct unit *unit = members->call->function->unit;
	if (!(cursor_is_function(member) || member.kind == CXCursor_FieldDecl) || !members->matches(member))
		return false;
	if (members->key)
		unit_offer(unit, members->key, unit_function(unit, member));
	else if (clang_CXXMethod_isVirtual(member))
		add_key(members->call, key_of_virtual(member));
	else
		call_may_run(members->call, unit_function(unit, member));
	return false;
}

static struct node *with_members(struct node *call, const struct type *type, bool (*matches)(CXCursor member))
{
	type_find_member(clang_type(type), add_member, &(struct members){ call, matches, 0 });
	return call;
}

static bool is_ending(CXCursor member)
{
	return member.kind == CXCursor_Destructor || strstr(cursor_name(member), "operator delete");
}

static bool is_making_or_ending(CXCursor member)
{
	return member.kind == CXCursor_FieldDecl || is_ending(member) ||
	       clang_CXXConstructor_isDefaultConstructor(member) ||
	       clang_CXXConstructor_isCopyConstructor(member) ||
	       clang_CXXConstructor_isMoveConstructor(member) || strstr(cursor_name(member), "operator new");
}

static bool is_assigning(CXCursor member)
{
	return strcmp(cursor_name(member), "operator=") == 0;
}

static bool is_call_operator(CXCursor member)
{
	return strcmp(cursor_name(member), "operator()") == 0;
}

static bool is_iterating(CXCursor member)
{
	return is_listed(cursor_name(member), " begin end operator++ operator* operator!= operator== ");
}

struct node *hidden_ending(struct node *call, const struct type *type)
{
	return with_members(call, type, is_ending);
}

struct node *hidden_lifetime(struct node *call, const struct type *type)
{
	return with_members(call, type, is_making_or_ending);
}

struct node *hidden_iteration(struct node *call, const struct type *type)
{
	return with_members(call, type, is_iterating);
}

struct node *hidden_cleanup(const struct node *declaration, CXCursor variable)
{
	static const char mark[] = "cleanup(";
	const char *text = clang_Cursor_hasAttrs(variable)
	                           ? keep_string(clang_getCursorPrettyPrinted(variable, NULL))
	                           : "";
	if (!(text = strstr(text, mark)))
		return NULL;
	struct node *call = node_like(declaration, NODE_CALL,
	                              make_address(make_variable(declaration, declaration->variable)), NULL);
	text += strlen(mark);
	call->name = keep_format("%.*s", (int)strcspn(text, ")"), text);
	kid(call, 0)->is_single = true;
	vec_each(function, &declaration->function->unit->functions)
		if (strcmp((*function)->name, call->name) == 0)
			call_may_run(call, *function);
	return call;
}

static void add_callback(struct node *call, CXCursor argument)
{
	CXCursor named = clang_getCursorReferenced(argument);
	if (named.kind == CXCursor_FunctionDecl && argument.kind != CXCursor_CallExpr)
		call_may_run(call, unit_function(call->function->unit, named));
	else
		add_key(call, key_of_signature(clang_getCursorType(argument)));
}

void hidden_operands(struct node *call, CXCursor cursor)
{
	cursor_list operands = cursor_operands(cursor);
	vec_each(operand, &operands)
		add_callback(call, *operand);
	vec_free(&operands);
}

/** A std::function takes what it is made from, or assigned. */
static void offer_wrapped(const struct call *call)
{
	uint64_t key = key_of_signature(clang_type(&call->node->type));
	vec_each(argument, &call->arguments)
		if (key && (*argument)->type.class >= TYPE_PLAIN)
			type_find_member(clang_type(&(*argument)->type), add_member,
			                 &(struct members){ call->node, is_call_operator, key });
}

void hidden_callees(const struct call *call, CXCursor cursor)
{
	struct node *node = call->node;
	if (node->calls_library && (node->is_constructor || is_assigning(call->callee)) &&
	    strcmp(type_library_name(&node->type), "function") == 0)
		return offer_wrapped(call);
	if (clang_Cursor_isDynamicCall(cursor))
		add_key(node, key_of_virtual(call->callee));
	if (node->is_constructor)
		hidden_lifetime(node, &node->type);
	else if (is_assigning(call->callee))
		with_members(node, &node->type, is_assigning);
	else if (!type_is_reference(clang_getCursorResultType(call->callee)))
		hidden_ending(node, &node->type);
	for (int at = 0; at < clang_Cursor_getNumArguments(cursor); at++)
		add_callback(node, clang_Cursor_getArgument(cursor, at));
	vec_each(argument, &call->arguments)
		if (node->calls_library && !*type_library_name(&(*argument)->type))
			with_members(node, &(*argument)->type, is_call_operator);
}
