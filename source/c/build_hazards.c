// What a name or a call means for an edit around it: whether a clause can take it, and whether it may throw.
#include "core/text.h"
#include "source/c/build.h"

static bool is_unassignable(CXType type);

static enum CXVisitorResult find_unassignable(CXCursor field, CXClientData found)
{
	*(bool *)found |= is_unassignable(clang_getCursorType(field));
	return CXVisit_Continue;
}

static bool is_unassignable(CXType type)
{
	type = clang_getCanonicalType(type);
	bool found = clang_isConstQualifiedType(type) || type_is_reference(type);
	if (type.kind == CXType_ConstantArray)
		return found || is_unassignable(target_of(type));
	if (type.kind == CXType_Record)
		clang_Type_visitFields(type, find_unassignable, &found);
	return found;
}

void note_naming(struct variable *variable, CXCursor declaration)
{
	enum CXCursorKind scope = clang_getCursorSemanticParent(declaration).kind;
	variable->is_member = scope >= CXCursor_StructDecl && scope <= CXCursor_ClassDecl;
	variable->is_binding = declaration.kind == CXCursor_UnexposedDecl;
	variable->is_unassignable =
		(variable->type.class == TYPE_PLAIN || variable->type.class == TYPE_ARRAY) &&
		is_unassignable(clang_type(&variable->type));
}

// Running out of memory does not count.
static bool library_throws(const char *name)
{
	if (starts_with(name, "__throw_"))
		return !is_listed(name,
		                  " __throw_bad_alloc __throw_bad_array_new_length __throw_length_error ");
	return is_listed(name, " at substr test rethrow_exception ");
}

static bool has_c_linkage(CXCursor callee)
{
	const char *symbol = keep_string(clang_Cursor_getMangling(callee));
	return callee.kind == CXCursor_FunctionDecl && strncmp(symbol, "_Z", 2) != 0;
}

static bool is_in_cxx_unit(const struct node *node)
{
	const char *path = keep_string(clang_getTranslationUnitSpelling(clang_unit(node->function->unit)));
	return !is_listed(strrchr(path, '.') ?: "", " .c .i ");
}

struct node *note_throwing(struct node *node, const struct call *call)
{
	bool is_known = cursor_is_function(call->callee);
	int promise = is_known ? clang_getCursorExceptionSpecificationType(call->callee) : -1;
	if (promise == CXCursor_ExceptionSpecificationKind_BasicNoexcept ||
	    promise == CXCursor_ExceptionSpecificationKind_DynamicNone)
		return node;
	if (is_known && *standard_name(call->callee) && !library_calls_wrapped(call))
		node->throws = library_throws(call->name);
	else if (call->node->op == CALL_UNKNOWN && !call->node->callee && node->kind != NODE_OTHER)
		node->may_throw = is_in_cxx_unit(node) && !(is_known && has_c_linkage(call->callee));
	return node;
}
