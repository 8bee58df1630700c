// libclang before 17 has no call for an expression's operator, and the tokens of a macro do not lead to it.
// clang keeps it in a bit field in the first word of the node that a cursor points to. We find that field by
// parsing known operators, and read no source unless each of them then comes out right.
#include "source/c/cursors.h"

enum { BINARY_MASK = 63, UNARY_MASK = 31, LAST_SHIFT = 58 };

static const char probe[] =
	"void f(int a, int *p) {"
	"a*a; a/a; a%a; a+a; a-a; a<<a; a>>a; a<a; a>a; a<=a; a>=a; a==a; a!=a; a&a; a^a;"
	"a|a; a&&a; a||a; a=a; a*=a; a/=a; a%=a; a+=a; a-=a; a<<=a; a>>=a; a&=a; a^=a;"
	"a|=a; a,a;"
	"a++; a--; ++a; --a; &a; *p; +a; -a; ~a; !a; __real a; __imag a; __extension__ a; }";
enum { BINARY_PROBES = 30, UNARY_PROBES = OP_EXTENSION + 1 };

static unsigned binary_shift, unary_shift;

static uint64_t first_word(CXCursor cursor)
{
	uint64_t word;
	memcpy(&word, cursor.data[1], sizeof(word));
	return word;
}

enum binary binary_operator(CXCursor cursor)
{
	return first_word(cursor) >> binary_shift & BINARY_MASK;
}

enum unary unary_operator(CXCursor cursor)
{
	return first_word(cursor) >> unary_shift & UNARY_MASK;
}

static bool reads_binary(const CXCursor *probes)
{
	for (unsigned at = 0, op = OP_MULTIPLY; at < BINARY_PROBES; at++, op += 1 + (op == OP_RIGHT))
		if (binary_operator(probes[at]) != op)
			return false;
	return true;
}

static bool reads_unary(const CXCursor *probes)
{
	for (unsigned op = 0; op < UNARY_PROBES; op++)
		if (unary_operator(probes[op]) != op)
			return false;
	return true;
}

static enum CXChildVisitResult add_operator(CXCursor cursor, CXCursor parent, CXClientData list)
{
	(void)parent;
	if (cursor.kind != CXCursor_BinaryOperator && cursor.kind != CXCursor_CompoundAssignOperator &&
	    cursor.kind != CXCursor_UnaryOperator)
		return CXChildVisit_Recurse;
	vec_push((cursor_list *)list, cursor);
	return CXChildVisit_Continue;
}

bool operators_calibrate(CXIndex index)
{
	struct CXUnsavedFile file = { "probe.c", probe, sizeof(probe) - 1 };
	CXTranslationUnit unit = clang_parseTranslationUnit(index, file.Filename, NULL, 0, &file, 1, 0);
	if (!unit)
		return false;
	cursor_list probes = { 0 };
	clang_visitChildren(clang_getTranslationUnitCursor(unit), add_operator, &probes);
	bool is_whole = probes.count == BINARY_PROBES + UNARY_PROBES;
	while (is_whole && binary_shift <= LAST_SHIFT && !reads_binary(probes.items))
		binary_shift++;
	while (is_whole && unary_shift <= LAST_SHIFT && !reads_unary(probes.items + BINARY_PROBES))
		unary_shift++;
	vec_free(&probes);
	clang_disposeTranslationUnit(unit);
	return is_whole && binary_shift <= LAST_SHIFT && unary_shift <= LAST_SHIFT;
}
