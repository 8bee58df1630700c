// The tree's operators are in libclang's order, which begins with an invalid one.
#include "source/c/cursors.h"

_Static_assert(CXBinaryOperator_Mul - 1 == OP_MULTIPLY && CXBinaryOperator_Assign - 1 == OP_ASSIGN &&
                       CXBinaryOperator_Comma - 1 == OP_COMMA,
               "enum binary follows libclang");
_Static_assert(CXUnaryOperator_PostInc - 1 == OP_POST_INCREMENT &&
                       CXUnaryOperator_Extension - 1 == OP_EXTENSION,
               "enum unary follows libclang");

enum binary binary_operator(CXCursor cursor)
{
	return clang_getCursorBinaryOperatorKind(cursor) - 1;
}

enum unary unary_operator(CXCursor cursor)
{
	return clang_getCursorUnaryOperatorKind(cursor) - 1;
}
