// What the preprocessor did: the own files that it read, the lines that it skipped, and the macros that came
// from elsewhere.
#include "source/c/cursors.h"

struct inclusions {
	CXTranslationUnit unit;
	void (*visit)(void *subject, CXFile file);
	void *subject;
	uint64_t system_size;
};

static void visit_inclusion(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data)
{
	(void)stack, (void)depth;
	struct inclusions *inclusions = data;
	size_t size = 0;
	clang_getFileContents(inclusions->unit, file, &size);
	// `#pragma GCC system_header` holds from its own line on.
	if (size &&
	    !clang_Location_isInSystemHeader(clang_getLocationForOffset(inclusions->unit, file, size - 1)))
		inclusions->visit(inclusions->subject, file);
	else
		inclusions->system_size += size;
}

uint64_t each_own_inclusion(CXTranslationUnit unit, void (*visit)(void *subject, CXFile file), void *subject)
{
	struct inclusions inclusions = { unit, visit, subject, 0 };
	clang_getInclusions(unit, visit_inclusion, &inclusions);
	return inclusions.system_size;
}

static void note_inclusion(void *subject, CXFile handle)
{
	unit_add_inclusion(subject, file_of(handle));
}

static void note_skipped(struct unit *unit)
{
	CXSourceRangeList *skipped = clang_getAllSkippedRanges(clang_unit(unit));
	for (unsigned at = 0; at < skipped->count; at++) {
		CXFile file;
		unsigned first, last;
		if (clang_Location_isInSystemHeader(clang_getRangeStart(skipped->ranges[at])))
			continue;
		clang_getFileLocation(clang_getRangeStart(skipped->ranges[at]), &file, &first, NULL, NULL);
		clang_getFileLocation(clang_getRangeEnd(skipped->ranges[at]), NULL, &last, NULL, NULL);
		unit_skip_lines(unit, file_of(file), first + 1, last - 1);
	}
	clang_disposeSourceRangeList(skipped);
}

static enum CXChildVisitResult note_macro(CXCursor cursor, CXCursor parent, CXClientData unit)
{
	(void)parent;
	if (cursor.kind != CXCursor_MacroDefinition)
		return CXChildVisit_Continue;
	CXFile file;
	clang_getFileLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, NULL);
	const char *name = cursor_name(cursor);
	// Those that have an alias are defined for the own files only by way of that.
	if ((!file || cursor_is_system(cursor)) && !alias_of(name))
		unit_add_outside_macro(unit, name);
	return CXChildVisit_Continue;
}

void unit_note_preprocessing(struct unit *unit)
{
	unit->system_text_size = each_own_inclusion(clang_unit(unit), note_inclusion, unit);
	note_skipped(unit);
	clang_visitChildren(clang_getTranslationUnitCursor(clang_unit(unit)), note_macro, unit);
}
