#include "source/c/build.h"

#include <assert.h>
#include <limits.h>

struct node *node_new(struct function *function, enum node_kind kind, CXCursor cursor)
{
	struct node *node = keep_new(struct node);
	*node = (struct node){ .kind = kind, .function = function, .span = span_of(cursor) };
	if (!clang_isExpression(cursor.kind))
		return node;
	node->type = type_of(clang_getCursorType(cursor));
	function->is_dependent |= clang_type(&node->type).kind == CXType_Dependent;
	// libclang gives a parameter that was declared as an array that type, and so what is made from it.
	if (node->type.class == TYPE_ARRAY && !node_is_object(node) && kind != NODE_LITERAL &&
	    kind != NODE_OTHER)
		node->type = (struct type){ .class = TYPE_POINTER,
			                    .size = sizeof(void *),
			                    .details = node->type.details };
	return node;
}

static struct node *with_operands(struct function *function, enum node_kind kind, CXCursor cursor)
{
	struct node *node = node_new(function, kind, cursor);
	cursor_list operands = cursor_operands(cursor);
	vec_each(operand, &operands)
		node_add(node, build_expression(function, *operand));
	vec_free(&operands);
	return node;
}

// It gets the address of each object, which counts as a write.
static struct node *as_opaque(const struct node *parts)
{
	struct node *node = node_like(parts, NODE_CALL, NULL, NULL);
	vec_each(part, &parts->kids)
		node_add(node, node_is_object(*part) ? make_address(*part) : *part);
	return node;
}

struct node *build_opaque(struct function *function, CXCursor cursor)
{
	return as_opaque(with_operands(function, NODE_OTHER, cursor));
}

// NULL if it is not a number that the compiler knows.
static struct node *build_number(struct function *function, CXCursor cursor)
{
	CXEvalResult result = function->is_dependent ? NULL : clang_Cursor_Evaluate(cursor);
	if (!result)
		return NULL;
	struct node *node = NULL;
	if (clang_EvalResult_getKind(result) == CXEval_Int) {
		node = node_new(function, NODE_INTEGER, cursor);
		node->value = clang_EvalResult_getAsLongLong(result);
		const char *macro = open_macro_of(cursor);
		node->is_open = macro;
		node->name = macro;
		node->kind = macro ? NODE_LITERAL : NODE_INTEGER;
	} else if (clang_EvalResult_getKind(result) == CXEval_Float) {
		node = node_new(function, NODE_LITERAL, cursor);
		node->name = keep_format("%a", clang_EvalResult_getAsDouble(result));
	}
	clang_EvalResult_dispose(result);
	return node;
}

static struct node *build_literal(struct function *function, CXCursor cursor)
{
	struct node *node = build_number(function, cursor);
	if (!node) {
		node = node_new(function, NODE_LITERAL, cursor);
		node->name = node_spelling(node);
	}
	return node;
}

static enum CXChildVisitResult find_effect(CXCursor cursor, CXCursor parent, CXClientData unused)
{
	(void)parent, (void)unused;
	bool is_effect = cursor.kind == CXCursor_CallExpr || cursor.kind == CXCursor_CompoundAssignOperator ||
	                 (cursor.kind == CXCursor_UnaryOperator && unary_operator(cursor) <= OP_DECREMENT) ||
	                 (cursor.kind == CXCursor_BinaryOperator && binary_operator(cursor) == OP_ASSIGN);
	return is_effect ? CXChildVisit_Break : CXChildVisit_Recurse;
}

struct node *build_length(struct function *function, CXCursor cursor)
{
	struct node *length = build_expression(function, cursor);
	bool is_set = node_without_casts(length)->kind == NODE_ASSIGN;
	return is_set ? node_like(length, NODE_OTHER, length, NULL) : length;
}

struct node *with_lengths(struct node *node, CXCursor cursor, CXCursor except)
{
	cursor_list operands = cursor_operands(cursor);
	vec_each(operand, &operands)
		if (operand->data[1] != except.data[1] && !build_number(node->function, *operand) &&
		    (find_effect(*operand, cursor, NULL) == CXChildVisit_Break ||
		     clang_visitChildren(*operand, find_effect, NULL)))
			node_add(node, build_length(node->function, *operand));
	vec_free(&operands);
	return node;
}

static struct node *after_lengths(struct node *value, CXCursor cursor, CXCursor except)
{
	struct node *lengths = with_lengths(node_like(value, NODE_OTHER, NULL, NULL), cursor, except);
	return lengths->kids.count ? make_binary(value, OP_COMMA, lengths, value) : value;
}

// Only the size of a variable-length array is worked out at run time.
static struct node *build_size(struct function *function, CXCursor cursor)
{
	return build_number(function, cursor)
	               ?: after_lengths(build_literal(function, cursor), cursor, clang_getNullCursor());
}

static struct node *build_name(struct function *function, CXCursor cursor)
{
	CXCursor declaration = clang_getCursorReferenced(cursor);
	if (cursor_is_function(declaration))
		unit_function(function->unit, declaration); // it may be a template's instance
	if (declaration.kind != CXCursor_VarDecl && declaration.kind != CXCursor_ParmDecl &&
	    declaration.kind != CXCursor_UnexposedDecl)
		return build_literal(function, cursor);
	struct variable *variable = unit_variable(function->unit, declaration);
	struct node *model = node_new(function, NODE_VARIABLE, cursor);
	if (!variable->uses.count)
		note_naming(variable, declaration);
	if (variable->type.class == TYPE_INTEGER && clang_isConstQualifiedType(clang_type(&variable->type))) {
		struct node *number = build_number(function, cursor);
		if (number)
			return number;
	}
	struct node *node = make_variable(model, variable);
	return variable->is_reference ? make_pointee(model, node, NULL) : node;
}

static struct node *build_self(struct function *function, CXCursor cursor)
{
	return make_variable(node_new(function, NODE_OTHER, cursor), function->self);
}

struct node *build_object(struct function *function, CXCursor member)
{
	cursor_list operands = cursor_operands(member);
	struct node *base =
		operands.count ? build_expression(function, operands.items[0]) : build_self(function, member);
	CXType type =
		clang_getCanonicalType(clang_getCursorType(operands.count ? operands.items[0] : member));
	bool is_arrow = !operands.count || type.kind != CXType_Record;
	struct node model = *base;
	model.type = operands.count ? type_of(target_of(type)) : (struct type){ .class = TYPE_CLASS };
	vec_free(&operands);
	return is_arrow ? make_pointee(&model, base, NULL) : base;
}

static bool shares_storage(CXCursor field)
{
	CXCursor record = clang_getCursorSemanticParent(field);
	for (; clang_Cursor_isAnonymousRecordDecl(record); record = clang_getCursorSemanticParent(record))
		if (record.kind == CXCursor_UnionDecl)
			return true;
	return record.kind == CXCursor_UnionDecl || clang_Cursor_isBitField(field);
}

static bool is_packed(CXCursor field)
{
	long long alignment =
		ph_max(clang_Type_getAlignOf(clang_getCanonicalType(clang_getCursorType(field))), 1);
	return clang_Type_getAlignOf(clang_getCursorType(clang_getCursorSemanticParent(field))) < alignment ||
	       clang_Cursor_getOffsetOfField(field) % (CHAR_BIT * alignment);
}

static struct node *build_member(struct function *function, CXCursor cursor)
{
	CXCursor field = clang_getCursorReferenced(cursor);
	if (field.kind == CXCursor_VarDecl || field.kind == CXCursor_EnumConstantDecl)
		return build_name(function, cursor);
	if (field.kind != CXCursor_FieldDecl)
		return build_opaque(function, cursor);
	struct node *node = node_add(node_new(function, NODE_MEMBER, cursor), build_object(function, cursor));
	node->name = cursor_name(field);
	node->is_bit_field = clang_Cursor_isBitField(field) &&
	                     clang_getCursorSemanticParent(field).kind != CXCursor_UnionDecl;
	node->is_packed = is_packed(field);
	node->value = shares_storage(field) ? 0 : (int64_t)clang_hashCursor(field) + 1;
	if (!type_is_reference(clang_getCursorType(field)))
		return node;
	struct node *pointee = make_pointee(node, node, NULL);
	node->type = (struct type){ .class = TYPE_POINTER, .size = sizeof(void *) };
	return pointee;
}

static struct node *convert(struct node *cast, struct node *value)
{
	if (value->type.class == TYPE_ARRAY) {
		struct node *first = node_like(value, NODE_ELEMENT, value, make_integer(value, 0));
		first->type = type_of(target_of(clang_type(&value->type)));
		struct node *address = make_address(first);
		address->is_decay = true;
		address->type.details = value->type.details;
		return address;
	}
	bool is_record = cast->type.class >= TYPE_PLAIN && value->type.class >= TYPE_PLAIN;
	if (is_record || type_keeps_values_of(&cast->type, &value->type))
		return value;
	if (value->kind == NODE_INTEGER && cast->type.class == TYPE_INTEGER && value->value >= 0 &&
	    value->value <= (cast->type.size >= sizeof(int) ? INT32_MAX : INT8_MAX))
		return value;
	return node_add(cast, value);
}

static struct node *build_cast(struct function *function, CXCursor cursor, CXCursor operand)
{
	struct node *cast = node_new(function, NODE_CAST, cursor),
		    *value = build_expression(function, operand);
	// Without a conversion to a value in between, it is a cast to a reference.
	bool is_pun =
		cursor.kind != CXCursor_UnexposedExpr && operand.kind != CXCursor_UnexposedExpr &&
		node_is_object(value) && cast->type.class != TYPE_OTHER &&
		(cast->type.class != value->type.class || cursor.kind == CXCursor_CXXReinterpretCastExpr);
	if (!is_pun)
		return convert(cast, value);
	struct node *address = make_address(value);
	return make_pointee(cast, node_like(address, NODE_CAST, address, NULL), NULL);
}

static bool is_va_arg(const struct node *operand)
{
	return operand->type.class == TYPE_POINTER &&
	       strstr(keep_string(clang_getTypeSpelling(clang_type(&operand->type))), "__va_list_tag");
}

// Implicit conversions, temporaries, designators, atomic operations, va_arg and more.
static struct node *build_unexposed(struct function *function, CXCursor cursor)
{
	cursor_list operands = cursor_operands(cursor);
	struct node *node;
	if (operands.count == 1)
		node = build_cast(function, cursor, operands.items[0]);
	else if (!operands.count)
		node = build_literal(function, cursor);
	else
		node = build_opaque(function, cursor);
	vec_free(&operands);
	if (node->kind == NODE_CAST && is_va_arg(kid(node, 0))) {
		node->kind = NODE_CALL;
		node->op = CALL_LIBRARY;
		node->name = "va_arg";
		node->flaw = "it takes arguments with va_arg";
	}
	return node;
}

static struct node *build_unary(struct node *node, enum unary op)
{
	struct node *operand = kid(node, 0);
	switch (op) {
	case OP_POST_INCREMENT:
	case OP_POST_DECREMENT:
	case OP_INCREMENT:
	case OP_DECREMENT:
		node = make_assignment(node,
		                       op == OP_POST_INCREMENT || op == OP_INCREMENT ? OP_ADD : OP_SUBTRACT,
		                       operand, make_integer(node, 1));
		node->is_postfix = op <= OP_POST_DECREMENT;
		return node;
	case OP_ADDRESS:
		operand = make_address(operand);
		operand->type = node->type;
		return operand;
	case OP_PLUS:
	case OP_EXTENSION:
		return operand;
	case OP_REAL:
	case OP_IMAGINARY:
		node->kind = NODE_MEMBER;
		node->name = op == OP_REAL ? "real" : "imag";
		return node;
	default:
		if (op == OP_MINUS && operand->kind == NODE_INTEGER && node->type.is_signed)
			return make_integer(node, (int64_t)(0 - (uint64_t)operand->value));
		node->op = op;
		return node;
	}
}

static struct node *build_binary(struct node *node, enum binary op)
{
	static const enum binary combined[] = { OP_ASSIGN, OP_MULTIPLY, OP_DIVIDE, OP_REMAINDER,
		                                OP_ADD,    OP_SUBTRACT, OP_LEFT,   OP_RIGHT,
		                                OP_AND,    OP_XOR,      OP_OR };
	if (op >= OP_ASSIGN && op < OP_COMMA)
		return make_assignment(node, combined[op - OP_ASSIGN], kid(node, 0), kid(node, 1));
	node->op = op;
	return op <= OP_MEMBER_ARROW ? as_opaque(node) : node;
}

static struct node *build_subscript(struct node *node)
{
	assert(node->kids.count);
	if (node->kids.count == 1)
		return make_pointee(node, kid(node, 0), NULL);
	bool is_swapped = kid(node, 1)->type.class == TYPE_POINTER;
	if (kid(node, is_swapped)->type.class == TYPE_POINTER)
		return make_pointee(node, kid(node, is_swapped), kid(node, !is_swapped));
	node->kind = NODE_ELEMENT; // of a SIMD vector
	return node;
}

static struct node *build_operation(struct function *function, CXCursor cursor)
{
	bool is_unary = cursor.kind == CXCursor_UnaryOperator;
	if (cursor.kind == CXCursor_ArraySubscriptExpr ||
	    (is_unary && unary_operator(cursor) == OP_DEREFERENCE))
		return build_subscript(with_operands(function, NODE_POINTEE, cursor));
	struct node *node = with_operands(function, is_unary ? NODE_UNARY : NODE_BINARY, cursor);
	if (node->kids.count != (is_unary ? 1 : 2))
		return as_opaque(node);
	return is_unary ? build_unary(node, unary_operator(cursor))
	                : build_binary(node, binary_operator(cursor));
}

// For parentheses and casts, whose last operand is the value.
static struct node *build_wrapper(struct function *function, CXCursor cursor)
{
	cursor_list operands = cursor_operands(cursor);
	struct node *node;
	if (!operands.count) {
		node = build_literal(function, cursor);
	} else if (cursor.kind == CXCursor_ParenExpr) {
		node = build_expression(function, vec_last(&operands));
		node->in_parentheses = true;
	} else {
		node = build_cast(function, cursor, vec_last(&operands));
		node = operands.count > 1 ? after_lengths(node, cursor, vec_last(&operands)) : node;
	}
	vec_free(&operands);
	return node;
}

static struct node *build_statement_expression(struct function *function, CXCursor cursor)
{
	cursor_list children = cursor_children(cursor);
	struct node *node = build_statement(function, children.items[0]);
	node->type = type_of(clang_getCursorType(cursor));
	vec_free(&children);
	return node;
}

// A reference in an aggregate is bound with no sign of it.
static struct node *build_aggregate(struct function *function, CXCursor cursor)
{
	struct node *node = node_new(function, NODE_OTHER, cursor);
	cursor_list operands = cursor_operands(cursor);
	vec_each(operand, &operands) {
		cursor_list parts = cursor_operands(*operand);
		bool is_designated = parts.count && clang_getCursorType(*operand).kind == CXType_Void;
		struct node *value = build_expression(function, is_designated ? vec_last(&parts) : *operand);
		bool may_bind = node->type.class == TYPE_CLASS && node_is_object(value) &&
		                type_may_bind(clang_type(&node->type));
		node_add(node, may_bind ? node_like(value, NODE_OTHER, make_address(value), NULL) : value);
		vec_free(&parts);
	}
	vec_free(&operands);
	// libclang shows neither the members that it leaves out, nor the end of a temporary.
	CXType type = clang_type(&node->type);
	if (node->type.class >= TYPE_ARRAY && (type_has_destructor(type) || type_hides_construction(type)))
		node_add(node, hidden_lifetime(node_like(node, NODE_CALL, NULL, NULL), &node->type));
	return node->kids.count == 1 && node->type.class < TYPE_ARRAY ? kid(node, 0) : node;
}

static struct node *build_allocation(struct function *function, CXCursor cursor)
{
	struct node *node = with_operands(function, NODE_CALL, cursor);
	bool is_new = cursor.kind == CXCursor_CXXNewExpr;
	struct text text = span_text(&node->span);
	text_take(&text, "::");
	bool is_placed = is_new && (!text_take(&text, "new") || text_take(&text, "("));
	const struct type *pointer = is_new || !node->kids.count ? &node->type : &kid(node, 0)->type;
	struct type made = type_target(pointer);
	if (!is_placed &&
	    (is_new ? !type_has_allocator(clang_type(&made)) : type_is_inert(clang_type(pointer))))
		node->op = CALL_ALLOCATE;
	return node->op ? node : is_new ? hidden_lifetime(node, &made) : hidden_ending(node, &made);
}

static bool is_init_capture(CXCursor capture, const struct span *lambda)
{
	struct span place = span_of(clang_getCursorReferenced(capture));
	return capture.kind == CXCursor_VariableRef && span_holds(lambda, &place);
}

// Of what a capture is set with, libclang shows only the operands. So `[j = k++]` is read as a declaration.
static struct node *build_lambda(struct function *function, CXCursor cursor)
{
	struct node *node = node_new(function, NODE_OTHER, cursor);
	cursor_list children = cursor_children(cursor);
	VEC(struct span) declared = { 0 };
	unit_function(function->unit, cursor);
	vec_each(child, &children) {
		struct span place = span_of(*child);
		bool is_copied = clang_isExpression(child->kind);
		vec_each(span, &declared)
			is_copied &= !span_holds(span, &place);
		if (is_init_capture(*child, &node->span)) {
			node_add(node, build_statement(function, clang_getCursorReferenced(*child)));
			vec_push(&declared, span_of(clang_getCursorReferenced(*child)));
		} else if (is_copied) {
			node_add(node, build_expression(function, *child));
		}
	}
	if (type_hides_copying(clang_type(&node->type)) || type_has_destructor(clang_type(&node->type)))
		node_add(node, hidden_lifetime(node_like(node, NODE_CALL, NULL, NULL), &node->type));
	vec_free(&declared);
	vec_free(&children);
	return node;
}

struct node *build_expression(struct function *function, CXCursor cursor)
{
	switch (cursor.kind) {
	case CXCursor_DeclRefExpr:
		return build_name(function, cursor);
	case CXCursor_MemberRefExpr:
		return build_member(function, cursor);
	case CXCursor_CXXThisExpr:
		return build_self(function, cursor);
	case CXCursor_CallExpr:
		return build_call(function, cursor);
	case CXCursor_IntegerLiteral:
	case CXCursor_FloatingLiteral:
	case CXCursor_ImaginaryLiteral:
	case CXCursor_StringLiteral:
	case CXCursor_CharacterLiteral:
	case CXCursor_CXXBoolLiteralExpr:
	case CXCursor_CXXNullPtrLiteralExpr:
	case CXCursor_GNUNullExpr:
	case CXCursor_SizeOfPackExpr:
	case CXCursor_AddrLabelExpr:
		return build_literal(function, cursor);
	case CXCursor_UnaryExpr:
		return build_size(function, cursor);
	case CXCursor_UnaryOperator:
	case CXCursor_BinaryOperator:
	case CXCursor_CompoundAssignOperator:
	case CXCursor_ArraySubscriptExpr:
		return build_operation(function, cursor);
	case CXCursor_ConditionalOperator:
		return with_operands(function, NODE_IF, cursor);
	case CXCursor_ParenExpr:
	case CXCursor_CStyleCastExpr:
	case CXCursor_CXXStaticCastExpr:
	case CXCursor_CXXDynamicCastExpr:
	case CXCursor_CXXReinterpretCastExpr:
	case CXCursor_CXXConstCastExpr:
	case CXCursor_CXXFunctionalCastExpr:
		return build_wrapper(function, cursor);
	case CXCursor_UnexposedExpr:
		return build_unexposed(function, cursor);
	case CXCursor_StmtExpr:
		return build_statement_expression(function, cursor);
	case CXCursor_InitListExpr:
	case CXCursor_CompoundLiteralExpr:
		return build_aggregate(function, cursor);
	case CXCursor_CXXThrowExpr:
		return with_operands(function, NODE_THROW, cursor);
	case CXCursor_CXXNewExpr:
	case CXCursor_CXXDeleteExpr:
		return build_allocation(function, cursor);
	case CXCursor_LambdaExpr:
		return build_lambda(function, cursor);
	default:
		return build_opaque(function, cursor);
	}
}
