// Finds a unit's functions and variables, and which of them its errors touch.
#include "source/c/build.h"

static CXCursor body_of(CXCursor cursor)
{
	cursor_list children = cursor_children(cursor);
	CXCursor body = clang_getNullCursor();
	vec_each(child, &children)
		if (child->kind == CXCursor_CompoundStmt || child->kind == CXCursor_CXXTryStmt)
			body = *child;
	vec_free(&children);
	return body;
}

static void add_parameters(struct function *function)
{
	cursor_list children = function->is_lambda ? cursor_children(function->cursor) : (cursor_list){ 0 };
	for (int at = 0; !function->is_lambda && at < clang_Cursor_getNumArguments(function->cursor); at++)
		vec_push(&children, clang_Cursor_getArgument(function->cursor, at));
	vec_each(child, &children) {
		if (child->kind != CXCursor_ParmDecl)
			continue;
		struct variable *parameter = unit_variable(function->unit, *child);
		parameter->owner = function;
		vec_push(&function->parameters, parameter);
		function->is_dependent |= type_of(clang_getCursorType(*child)).clang.kind == CXType_Unexposed;
	}
	vec_free(&children);
}

static struct function *function_new(struct unit *unit, CXCursor cursor, CXCursor body)
{
	struct function *function = keep_new(struct function);
	*function = (struct function){
		.unit = unit,
		.cursor = cursor,
		.body_cursor = body,
		.span = span_of(cursor),
		.self = keep_new(struct variable),
		.has_self = cursor.kind != CXCursor_FunctionDecl && !clang_CXXMethod_isStatic(cursor),
		.is_lambda = cursor.kind == CXCursor_LambdaExpr,
		.is_system = cursor_is_system(cursor),
	};
	*function->self = (struct variable){ .name = "this",
		                             .type = { .class = TYPE_POINTER, .size = sizeof(void *) },
		                             .owner = function };
	add_parameters(function);
	if (cursor.kind == CXCursor_CXXMethod && !*cursor_name(clang_getCursorSemanticParent(cursor)))
		function->is_lambda =
			strcmp(cursor_name(cursor), "operator()") == 0; // a generic one's instance
	vec_push(&unit->functions, function);
	return function;
}

// A lambda and its call operator are one function, so the body is the key.
struct function *unit_function(struct unit *unit, CXCursor cursor)
{
	if (cursor.kind != CXCursor_LambdaExpr)
		cursor = clang_getCursorDefinition(cursor);
	CXCursor body = clang_Cursor_isNull(cursor) ? cursor : body_of(cursor);
	if (clang_Cursor_isNull(body))
		return NULL;
	uint64_t key = (uintptr_t)body.data[1];
	struct function *function = u64_map_get(&unit->functions_by_body, key);
	if (!function)
		u64_map_put(&unit->functions_by_body, key, function = function_new(unit, cursor, body));
	if (cursor.kind != CXCursor_LambdaExpr)
		function->returns_reference = type_is_reference(clang_getCursorResultType(cursor));
	return function;
}

static struct variable *variable_new(CXCursor cursor)
{
	struct variable *variable = keep_new(struct variable);
	CXCursor definition = clang_getCursorDefinition(cursor);
	CXType type = clang_getCursorType(clang_Cursor_isNull(definition) ? cursor : definition);
	*variable = (struct variable){
		.cursor = cursor,
		.name = cursor_name(cursor),
		.type = type_of(type),
		.is_static = clang_Cursor_hasVarDeclGlobalStorage(cursor) == 1,
		.is_thread_local = clang_getCursorTLSKind(cursor) != CXTLS_None,
		.is_reference = type_is_reference(type) || cursor.kind == CXCursor_UnexposedDecl,
		.is_restrict = clang_isRestrictQualifiedType(clang_getCanonicalType(type)),
		.is_external = clang_getCursorLinkage(cursor) == CXLinkage_External,
	};
	variable->is_shared =
		variable->is_external && (clang_Cursor_hasVarDeclExternalStorage(cursor) == 1 ||
	                                  !clang_Location_isFromMainFile(clang_getCursorLocation(cursor)));
	if (variable->is_reference ||
	    (cursor.kind == CXCursor_ParmDecl && variable->type.class == TYPE_ARRAY))
		variable->type = (struct type){ .class = TYPE_POINTER,
			                        .size = sizeof(void *),
			                        .clang = clang_getCanonicalType(type) };
	return variable;
}

struct variable *unit_variable(struct unit *unit, CXCursor declaration)
{
	declaration = clang_getCanonicalCursor(declaration);
	for (uint64_t key = clang_hashCursor(declaration);; key += UINT64_C(1) << 32) {
		struct variable *variable = u64_map_get(&unit->variables_by_hash, key);
		if (!variable)
			u64_map_put(&unit->variables_by_hash, key, variable = variable_new(declaration));
		if (clang_equalCursors(variable->cursor, declaration))
			return variable;
	}
}

struct survey {
	struct unit *unit;
	bool in_template, in_function;
};

static void note_mention(const struct survey *survey, CXCursor cursor)
{
	CXCursor declaration = clang_getCursorReferenced(cursor);
	if (cursor_is_function(declaration) && !survey->in_template)
		unit_function(survey->unit, declaration);
	if (declaration.kind != CXCursor_VarDecl || clang_Cursor_hasVarDeclGlobalStorage(declaration) != 1)
		return;
	struct variable *variable = unit_variable(survey->unit, declaration);
	vec_push(&variable->mentions, span_of(cursor));
	variable->is_in_constant |= !survey->in_function;
}

static enum CXChildVisitResult survey_cursor(CXCursor cursor, CXCursor parent, CXClientData data)
{
	struct survey survey = *(struct survey *)data;
	if (parent.kind == CXCursor_TranslationUnit && cursor_is_system(cursor))
		return CXChildVisit_Continue;
	if (cursor.kind == CXCursor_DeclRefExpr || cursor.kind == CXCursor_MemberRefExpr)
		note_mention(&survey, cursor);
	bool is_function = cursor_is_function(cursor) || cursor.kind == CXCursor_LambdaExpr;
	bool is_template = cursor.kind == CXCursor_FunctionTemplate ||
	                   cursor.kind == CXCursor_ClassTemplate ||
	                   cursor.kind == CXCursor_ClassTemplatePartialSpecialization;
	if (!is_function && !is_template)
		return CXChildVisit_Recurse;
	enum CXCursorKind class = clang_getCursorSemanticParent(cursor).kind;
	survey.in_template |= is_template || class == CXCursor_ClassTemplate ||
	                      class == CXCursor_ClassTemplatePartialSpecialization;
	survey.in_function = true;
	if (!survey.in_template)
		unit_function(survey.unit, cursor);
	else if (clang_isCursorDefinition(cursor))
		vec_push(&survey.unit->templates, span_of(cursor));
	clang_visitChildren(cursor, survey_cursor, &survey);
	return CXChildVisit_Continue;
}

static void note_error(struct unit *unit, CXDiagnostic diagnostic)
{
	struct span place;
	clang_getExpansionLocation(clang_getDiagnosticLocation(diagnostic), &place.file, &place.line, NULL,
	                           &place.begin);
	place.end = place.begin;
	const char *text = keep_string(clang_getDiagnosticSpelling(diagnostic));
	if (place.file)
		text = keep_format("%s:%u: %s", basename(keep_string(clang_getFileName(place.file))),
		                   place.line, text);
	text = keep_format("clang cannot compile it (%s); give the compiler's options with -cflags", text);
	bool is_confined = false;
	vec_each(each, &unit->functions) {
		struct function *function = *each;
		if (!span_holds(&function->span, &place))
			continue;
		is_confined = true;
		function->error = function->error ? function->error : text;
	}
	if (!unit->error && (!is_confined || clang_getDiagnosticSeverity(diagnostic) == CXDiagnostic_Fatal ||
	                     strstr(text, "file not found")))
		unit->error = text;
}

void unit_read(struct unit *unit)
{
	clang_visitChildren(clang_getTranslationUnitCursor(unit->clang), survey_cursor,
	                    &(struct survey){ .unit = unit });
	for (size_t at = 0; at < unit->functions.count; at++) // each may add the instances that it calls
		if (!unit->functions.items[at]->is_system)
			function_body(unit->functions.items[at]);
	CXDiagnosticSet diagnostics = clang_getDiagnosticSetFromTU(unit->clang);
	for (unsigned at = 0; at < clang_getNumDiagnosticsInSet(diagnostics); at++) {
		CXDiagnostic diagnostic = clang_getDiagnosticInSet(diagnostics, at);
		if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error)
			note_error(unit, diagnostic);
	}
}
