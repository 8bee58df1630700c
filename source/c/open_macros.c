// Macros whose values are not known. They are defined in a file of their own, so a constant that comes from
// one is known by where it is spelled. Facts then take it for any number, and so hold for all.
#include "source/c/cursors.h"
#include "source/config/macro_names.h"

static const char PATH[] = "/phtrace/open_macros.h";
static const string_list *macros; // one on each line of that file

void open_macros_define(const struct unit_request *request, struct file_copies *copies, string_list *options)
{
	const char *text = "";
	vec_each(macro, &request->open_macros)
		text = keep_format("%s#define %s\n", text, *macro);
	if (!*text)
		return;
	macros = &request->open_macros;
	vec_push(&copies->originals, (struct text){ text, strlen(text) });
	vec_push(&copies->copies, (struct CXUnsavedFile){ PATH, text, strlen(text) });
	vec_insert(options, 0, keep_format("-include%s", PATH));
}

static const char *macro_spelling(CXCursor cursor)
{
	CXFile file;
	unsigned line;
	clang_getSpellingLocation(clang_getCursorLocation(cursor), &file, &line, NULL, NULL);
	return file && line <= macros->count && strcmp(file_of(file)->path, PATH) == 0
	               ? macro_name_of(macros->items[line - 1])
	               : NULL;
}

static enum CXChildVisitResult find_in_part(CXCursor part, CXCursor parent, CXClientData data)
{
	(void)parent;
	const char **found = data;
	*found = open_macro_of(part);
	return *found ? CXChildVisit_Break : CXChildVisit_Continue;
}

static const char *macro_within(CXCursor cursor)
{
	const char *found = NULL;
	clang_visitChildren(cursor, find_in_part, &found);
	return found;
}

// An enumerator with no value of its own counts on from an earlier one.
static const char *macro_of_declaration(CXCursor declaration)
{
	static struct u64_map known; // by clang's own pointer, to "" if there is none
	cursor_list value = cursor_operands(declaration);
	bool counts_on = declaration.kind == CXCursor_EnumConstantDecl && !value.count;
	vec_free(&value);
	if (counts_on)
		declaration = clang_getCursorSemanticParent(declaration);
	uint64_t key = (uintptr_t)declaration.data[0];
	if (!u64_map_get(&known, key)) {
		u64_map_put(&known, key, ""); // for one that mentions itself
		u64_map_put(&known, key, (void *)(macro_within(declaration) ?: ""));
	}
	const char *macro = u64_map_get(&known, key);
	return *macro ? macro : NULL;
}

const char *open_macro_of(CXCursor constant)
{
	if (!macros)
		return NULL;
	if (constant.kind == CXCursor_IntegerLiteral)
		return macro_spelling(constant);
	if (constant.kind != CXCursor_DeclRefExpr && constant.kind != CXCursor_MemberRefExpr)
		return macro_within(constant);
	CXCursor declaration = clang_getCursorDefinition(clang_getCursorReferenced(constant));
	return clang_Cursor_isNull(declaration) || cursor_is_system(declaration)
	               ? NULL
	               : macro_of_declaration(declaration);
}
