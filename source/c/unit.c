// Finds a unit's functions and variables, and which of them its errors touch.
#include "core/text.h"
#include "core/utf8.h"
#include "source/c/build.h"
#include "source/c_lexer.h"
#include "source/ir/recovery.h"

static struct c_unit the_unit;

static struct file *file_new(CXFile handle)
{
	const char *name = keep_string(clang_getFileName(handle));
	char *path = realpath(name, NULL);
	struct file file = { .path = path ? keep(path) : name };
	struct file *known = (struct file *)unit_file(&the_unit.unit, file.path);
	if (known)
		return known;
	file.is_library = is_library_path(&the_unit, file.path);
	const struct text *original = copies_original(&the_unit.copies, file.path);
	if (original)
		file.text = *original;
	else
		file.text.bytes = clang_getFileContents(the_unit.clang, handle, &file.text.size) ?: "";
	return *vec_push(&the_unit.unit.files, keep(ph_memdup(&file, sizeof(file))));
}

const struct file *file_of(CXFile handle)
{
	struct file *file = u64_map_get(&the_unit.files_by_handle, (uintptr_t)handle);
	if (handle && !file)
		u64_map_put(&the_unit.files_by_handle, (uintptr_t)handle, file = file_new(handle));
	return file;
}

/** Columns count from after a byte-order mark. */
static struct span in_file(struct span span, CXFile file)
{
	span.file = file_of(file);
	if (span.file && span.line == 1)
		span.column -= utf8_mark_size(file_text(span.file).bytes, file_text(span.file).size);
	return span;
}

static struct span place_of(CXSourceLocation location)
{
	CXFile file;
	struct span place;
	clang_getExpansionLocation(location, &file, &place.line, &place.column, &place.begin);
	place.end = place.begin;
	return in_file(place, file);
}

struct span span_of(CXCursor cursor)
{
	CXSourceRange range = clang_getCursorExtent(cursor);
	struct span span;
	CXFile first, last;
	clang_getFileLocation(clang_getRangeStart(range), &first, &span.line, &span.column, &span.begin);
	clang_getFileLocation(clang_getRangeEnd(range), &last, NULL, NULL, &span.end);
	if (last != first || span.end < span.begin)
		span.end = span.begin;
	return in_file(span, first);
}

static CXCursor body_of(CXCursor cursor)
{
	cursor_list children = cursor_children(cursor);
	CXCursor body = clang_getNullCursor();
	vec_each(child, &children)
		if (child->kind == CXCursor_CompoundStmt || child->kind == CXCursor_CXXTryStmt ||
		    (cursor.kind == CXCursor_FieldDecl && clang_isExpression(child->kind)))
			body = *child;
	vec_free(&children);
	return body;
}

static bool is_unexposed(CXType type)
{
	struct type value = type_of(type);
	return clang_type(&value).kind == CXType_Unexposed;
}

static void add_parameters(struct function *function, CXCursor cursor)
{
	cursor_list children = function->is_lambda ? cursor_children(cursor) : (cursor_list){ 0 };
	for (int at = 0; !function->is_lambda && at < clang_Cursor_getNumArguments(cursor); at++)
		vec_push(&children, clang_Cursor_getArgument(cursor, at));
	vec_each(child, &children) {
		if (child->kind != CXCursor_ParmDecl)
			continue;
		struct variable *parameter = unit_variable(function->unit, *child);
		parameter->owner = function;
		vec_push(&function->parameters, parameter);
		function->is_dependent |= is_unexposed(clang_getCursorType(*child));
	}
	vec_free(&children);
}

static struct function *function_new(struct unit *unit, CXCursor cursor, CXCursor body)
{
	struct c_function *own = keep_new(struct c_function);
	struct function *function = &own->function;
	own->cursor = cursor;
	own->body = body;
	*function = (struct function){
		.unit = unit,
		.name = cursor_name(cursor),
		.build = build_body,
		.span = span_of(cursor),
		.self = keep_new(struct variable),
		.has_self = cursor.kind != CXCursor_FunctionDecl && !clang_CXXMethod_isStatic(cursor),
		.is_lambda = cursor.kind == CXCursor_LambdaExpr,
		.is_system = cursor_is_system(cursor),
		.is_internal = clang_getCursorLinkage(cursor) != CXLinkage_External,
	};
	*function->self = (struct variable){ .name = "this",
		                             .type = { .class = TYPE_POINTER, .size = sizeof(void *) },
		                             .owner = function };
	add_parameters(function, cursor);
	if (cursor.kind == CXCursor_CXXMethod && !*cursor_name(clang_getCursorSemanticParent(cursor)))
		function->is_lambda =
			strcmp(cursor_name(cursor), "operator()") == 0; // a generic one's instance
	offer_overrider(function, cursor);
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
	struct function *function = u64_map_get(&the_unit.functions_by_body, key);
	if (!function)
		u64_map_put(&the_unit.functions_by_body, key, function = function_new(unit, cursor, body));
	if (cursor.kind != CXCursor_LambdaExpr)
		function->returns_reference = type_is_reference(clang_getCursorResultType(cursor));
	return function;
}

struct c_variable {
	struct variable variable; // first
	CXCursor cursor;
	struct node *first_value; // or NULL
	bool was_asked;           // for that
};

static bool is_plain_value(const struct variable *variable, CXCursor cursor)
{
	enum { MOST_BYTES = 256 }; // so that its copies need not go to the heap
	if (variable->type.class != TYPE_CLASS || variable->type.size > MOST_BYTES || variable->is_static ||
	    variable->is_reference)
		return false;
	CXCursor made = clang_Cursor_getVarDeclInitializer(cursor);
	return made.kind == CXCursor_CallExpr && !clang_Cursor_getNumArguments(made) &&
	       clang_CXXConstructor_isDefaultConstructor(clang_getCursorReferenced(made)) &&
	       type_is_value(clang_getCursorType(cursor));
}

static struct variable *variable_new(CXCursor cursor)
{
	struct c_variable *own = keep_new(struct c_variable);
	struct variable *variable = &own->variable;
	own->cursor = cursor;
	CXCursor definition = clang_getCursorDefinition(cursor);
	CXType type = clang_getCursorType(clang_Cursor_isNull(definition) ? cursor : definition);
	*variable = (struct variable){
		.name = cursor_name(cursor),
		.type = type_of(type),
		.type_spelling = keep_string(clang_getTypeSpelling(type)),
		.span = place_of(
			clang_getCursorLocation(clang_Cursor_isNull(definition) ? cursor : definition)),
		.is_static = clang_Cursor_hasVarDeclGlobalStorage(cursor) == 1,
		.is_thread_local = clang_getCursorTLSKind(cursor) != CXTLS_None,
		.is_reference = type_is_reference(type) || cursor.kind == CXCursor_UnexposedDecl,
		.is_restrict = clang_isRestrictQualifiedType(clang_getCanonicalType(type)),
		.is_external = clang_getCursorLinkage(cursor) == CXLinkage_External,
	};
	variable->is_plain_value = is_plain_value(variable, cursor);
	variable->is_shared =
		variable->is_external && (clang_Cursor_hasVarDeclExternalStorage(cursor) == 1 ||
	                                  !clang_Location_isFromMainFile(clang_getCursorLocation(cursor)));
	if (variable->is_reference ||
	    (cursor.kind == CXCursor_ParmDecl && variable->type.class == TYPE_ARRAY))
		variable->type = (struct type){ .class = TYPE_POINTER,
			                        .size = sizeof(void *),
			                        .details = details_of(clang_getCanonicalType(type)) };
	return variable;
}

struct variable *unit_variable(struct unit *unit, CXCursor declaration)
{
	struct u64_map *known = &((struct c_unit *)unit)->variables_by_hash;
	declaration = clang_getCanonicalCursor(declaration);
	for (uint64_t key = clang_hashCursor(declaration);; key += UINT64_C(1) << 32) {
		struct variable *variable = u64_map_get(known, key);
		if (!variable)
			u64_map_put(known, key,
			            variable = *vec_push(&unit->variables, variable_new(declaration)));
		if (clang_equalCursors(((struct c_variable *)variable)->cursor, declaration))
			return variable;
	}
}

static struct node *build_first_value(struct unit *unit, struct variable *variable)
{
	struct c_variable *own = (struct c_variable *)variable;
	if (own->was_asked)
		return own->first_value;
	own->was_asked = true;
	CXCursor value = clang_Cursor_getVarDeclInitializer(clang_getCursorDefinition(own->cursor));
	if (clang_Cursor_isNull(value))
		return NULL;
	struct function *holder = keep_new(struct function);
	*holder = (struct function){ .unit = unit, .name = "", .span = span_of(value) };
	return own->first_value = build_expression(holder, value);
}

struct survey {
	struct unit *unit;
	bool in_template, in_function;
	CXCursor callee; // of the latest call
};

static bool is_in_another_unit(CXCursor declaration)
{
	return (cursor_is_function(declaration) || declaration.kind == CXCursor_VarDecl) &&
	       clang_Cursor_isNull(clang_getCursorDefinition(declaration)) &&
	       !cursor_is_system(clang_getCanonicalCursor(declaration)) && // also if it is declared again
	       (declaration.kind != CXCursor_VarDecl ||
	        clang_Cursor_hasVarDeclExternalStorage(declaration) == 1) &&
	       !starts_with(cursor_name(declaration), "__builtin_");
}

static void note_mention(const struct survey *survey, CXCursor cursor)
{
	CXCursor declaration = clang_getCursorReferenced(cursor);
	// What only a template names need not have been instantiated.
	CXCursor pattern = clang_getSpecializedCursorTemplate(declaration);
	the_unit.needs_others |= is_in_another_unit(
		survey->in_template && !clang_Cursor_isNull(pattern) ? pattern : declaration);
	bool is_plain = declaration.kind == CXCursor_FunctionDecl && !cursor_is_system(declaration);
	struct function *function = cursor_is_function(declaration) && (!survey->in_template || is_plain)
	                                    ? unit_function(survey->unit, declaration)
	                                    : NULL;
	if (function)
		function->mention_count++;
	if (function && !function->has_self && cursor.data[1] != survey->callee.data[1])
		offer_by_pointer(function, declaration);
	if (declaration.kind != CXCursor_VarDecl || clang_Cursor_hasVarDeclGlobalStorage(declaration) != 1)
		return;
	struct variable *variable = unit_variable(survey->unit, declaration);
	vec_push(&variable->mentions, span_of(cursor));
	variable->is_in_constant |= !survey->in_function;
}

/** A constructor goes by the name of its class. */
static const char *declared_name(CXCursor cursor)
{
	const char *name = cursor_name(cursor);
	struct c_lexer lexer = c_lexer_open(name + (*name == '~'), strlen(name) - (*name == '~'));
	struct c_token first;
	bool is_unnamed = cursor.kind == CXCursor_UsingDirective || !c_lexer_next(&lexer, &first) ||
	                  c_token_is(&first, "operator");
	return is_unnamed ? "" : keep_format("%.*s", (int)first.length, first.text);
}

static void note_declaration(const struct survey *survey, CXCursor cursor, CXCursor parent)
{
	bool is_variable = cursor.kind == CXCursor_VarDecl,
	     is_enumerator = cursor.kind == CXCursor_EnumConstantDecl;
	if (is_variable && !survey->in_template)
		unit_variable(survey->unit, cursor);
	bool is_scope_or_part = cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec ||
	                        cursor.kind == CXCursor_UnexposedDecl || cursor.kind == CXCursor_FieldDecl ||
	                        cursor.kind == CXCursor_ParmDecl ||
	                        cursor.kind == CXCursor_CXXAccessSpecifier ||
	                        cursor.kind == CXCursor_StaticAssert;
	if (survey->in_function || is_scope_or_part)
		return;
	struct span span = span_of(is_enumerator ? parent : cursor);
	bool is_alias = cursor.kind == CXCursor_TypedefDecl &&
	                !memchr(span_text(&span).bytes, '{', span_text(&span).size);
	vec_push(&survey->unit->declarations,
	         (struct declaration){ declared_name(cursor), span, is_variable || is_enumerator, is_alias });
}

static void add_reference(struct unit *unit, CXCursor use, CXCursor target, bool is_call)
{
	CXCursor definition = clang_getCursorDefinition(target);
	target = clang_Cursor_isNull(definition) ? target : definition;
	if (cursor_is_system(target))
		return;
	if (target.kind == CXCursor_EnumConstantDecl) // those before it give its value
		target = clang_getCursorSemanticParent(target);
	struct span place = place_of(clang_getCursorLocation(use));
	struct cross_reference reference = { place.file, place.begin, span_of(target), is_call };
	if (reference.file && reference.target.file)
		vec_push(&unit->references, reference);
}

/** The rest of a struct cannot matter to code that only takes some fields through a pointer. */
static void note_references(const struct survey *survey, CXCursor cursor, CXCursor parent)
{
	if (cursor.kind == CXCursor_DeclRefExpr || cursor.kind == CXCursor_MemberRefExpr) {
		CXCursor target = clang_getCursorReferenced(cursor);
		if (target.kind != CXCursor_ParmDecl && clang_Cursor_hasVarDeclGlobalStorage(target) != 0)
			add_reference(survey->unit, cursor, target,
			              cursor_is_function(target) && cursor.data[1] == survey->callee.data[1]);
	}
	bool is_measured = parent.kind == CXCursor_UnaryExpr || parent.kind == CXCursor_UnexposedExpr;
	if (cursor.kind == CXCursor_TypeRef
	            ? !is_measured
	            : !clang_isExpression(cursor.kind) && cursor.kind != CXCursor_FieldDecl &&
	                      cursor.kind != CXCursor_VarDecl)
		return;
	CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
	while (clang_getArrayElementType(type).kind != CXType_Invalid)
		type = clang_getArrayElementType(type);
	if (type.kind == CXType_Record)
		add_reference(survey->unit, cursor, clang_getTypeDeclaration(type), false);
}

static enum CXChildVisitResult survey_cursor(CXCursor cursor, CXCursor parent, CXClientData data)
{
	struct survey survey = *(struct survey *)data;
	if (parent.kind == CXCursor_TranslationUnit &&
	    (clang_isPreprocessing(cursor.kind) || cursor_is_system(cursor)))
		return CXChildVisit_Continue;
	if (cursor.kind == CXCursor_CallExpr)
		((struct survey *)data)->callee = callee_expression(cursor);
	if (clang_isDeclaration(cursor.kind))
		note_declaration(&survey, cursor, parent);
	if (cursor.kind == CXCursor_DeclRefExpr || cursor.kind == CXCursor_MemberRefExpr)
		note_mention(&survey, cursor);
	if (survey.unit->lists_references)
		note_references(&survey, cursor, parent);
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
	struct span place = place_of(clang_getDiagnosticLocation(diagnostic));
	const char *text = keep_string(clang_getDiagnosticSpelling(diagnostic));
	if (place.file)
		text = keep_format("%s:%u: %s", basename(place.file->path), place.line, text);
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

static void build_function(void *function)
{
	function_body(function);
}

static void unit_read(struct unit *unit)
{
	unit->build_first_value = build_first_value;
	unit_note_preprocessing(unit);
	clang_visitChildren(clang_getTranslationUnitCursor(the_unit.clang), survey_cursor,
	                    &(struct survey){ .unit = unit });
	for (size_t at = 0; at < unit->functions.count; at++) // each may add the instances that it calls
		if (!unit->functions.items[at]->is_system &&
		    !recovery_run(build_function, unit->functions.items[at]))
			unit->functions.items[at]->error = "phtrace-source failed on its function";
	vec_each(function, &unit->functions)
		unit->is_whole_program |= strcmp((*function)->name, "main") == 0 && !the_unit.needs_others;
	CXDiagnosticSet diagnostics = clang_getDiagnosticSetFromTU(the_unit.clang);
	for (unsigned at = 0; at < clang_getNumDiagnosticsInSet(diagnostics); at++) {
		CXDiagnostic diagnostic = clang_getDiagnosticInSet(diagnostics, at);
		if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error)
			note_error(unit, diagnostic);
	}
}

struct unit *c_read_unit(const struct unit_request *request)
{
	unit_parse(request, &the_unit);
	if (the_unit.clang)
		unit_read(&the_unit.unit);
	return &the_unit.unit;
}
