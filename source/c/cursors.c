#include "source/c/cursors.h"

#include "source/ir/recovery.h"

static enum CXChildVisitResult add_child(CXCursor cursor, CXCursor parent, CXClientData list)
{
	(void)parent;
	vec_push((cursor_list *)list, cursor);
	return CXChildVisit_Continue;
}

cursor_list cursor_children(CXCursor cursor)
{
	cursor_list children = { 0 };
	recovery_check_stack();
	clang_visitChildren(cursor, add_child, &children);
	return children;
}

cursor_list cursor_operands(CXCursor cursor)
{
	cursor_list children = cursor_children(cursor);
	size_t count = 0;
	vec_each(child, &children)
		if (clang_isExpression(child->kind))
			children.items[count++] = *child;
	children.count = count;
	return children;
}

const char *keep_string(CXString string)
{
	const char *text = clang_getCString(string);
	char *copy = keep(ph_strdup(text ? text : ""));
	clang_disposeString(string);
	return copy;
}

const char *cursor_name(CXCursor cursor)
{
	const char *name = keep_string(clang_getCursorSpelling(cursor));
	return strstr(name, " at ") && strchr(name, '(') ? "" : name; // as "(lambda at a.cpp:3:5)"
}

bool cursor_is_system(CXCursor cursor)
{
	return clang_Location_isInSystemHeader(clang_getCursorLocation(cursor));
}

bool cursor_is_function(CXCursor cursor)
{
	return cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_CXXMethod ||
	       cursor.kind == CXCursor_Constructor || cursor.kind == CXCursor_Destructor ||
	       cursor.kind == CXCursor_ConversionFunction;
}

const char *standard_name(CXCursor declaration)
{
	for (CXCursor scope = declaration; clang_isDeclaration(scope.kind);
	     scope = clang_getCursorSemanticParent(scope))
		if (scope.kind == CXCursor_Namespace && is_listed(cursor_name(scope), " std __gnu_cxx "))
			return cursor_is_system(declaration) ? cursor_name(declaration) : "";
	return "";
}
