#include "source/c/build.h"

enum { MOST_HEADER_BYTES = 4096 };

static struct node *empty_at(const struct node *model)
{
	return node_like(model, NODE_BLOCK, NULL, NULL);
}

static void declare_bindings(struct node *declaration, CXCursor cursor)
{
	cursor_list children = cursor_children(cursor);
	vec_each(child, &children)
		if (child->kind == CXCursor_UnexposedDecl) {
			struct variable *binding = unit_variable(declaration->function->unit, *child);
			binding->owner = declaration->function;
			binding->declaration = node_like(declaration, NODE_DECLARE, NULL, NULL);
			binding->declaration->parent = declaration;
		}
	vec_free(&children);
}

struct node *build_declaration(struct function *function, CXCursor cursor, struct node *value)
{
	struct variable *variable = unit_variable(function->unit, cursor);
	struct node *node = node_new(function, NODE_DECLARE, cursor);
	node->variable = variable;
	variable->owner = function;
	variable->declaration = node;
	declare_bindings(node, cursor);
	if (value && type_is_reference(clang_getCursorType(cursor))) {
		value = make_address(value);
		value->is_readonly = clang_isConstQualifiedType(target_of(clang_getCursorType(cursor)));
	}
	node_add(node, value);
	struct node *ending = type_has_destructor(clang_getCursorType(cursor))
	                              ? hidden_ending(node_like(node, NODE_CALL, NULL, NULL), &variable->type)
	                              : hidden_cleanup(node, cursor);
	return ending ? node_like(node, NODE_BLOCK, node, ending) : node;
}

static struct node *build_variable(struct function *function, CXCursor cursor)
{
	CXCursor first = clang_Cursor_getVarDeclInitializer(cursor);
	struct node *block = node_new(function, NODE_BLOCK, cursor);
	if (clang_Cursor_hasVarDeclExternalStorage(cursor) == 1)
		return block;
	if (clang_getCursorType(cursor).kind == CXType_VariableArray) {
		cursor_list lengths = cursor_operands(cursor);
		vec_each(length, &lengths)
			node_add(block, build_length(function, *length));
		vec_free(&lengths);
	} else {
		with_lengths(block, cursor, first);
	}
	struct node *value = clang_Cursor_isNull(first) ? NULL : build_expression(function, first);
	struct node *declaration = build_declaration(function, cursor, value);
	return block->kids.count ? node_add(block, declaration) : declaration;
}

static struct node *with_children(struct node *node, const cursor_list *children, size_t from, size_t to)
{
	for (size_t at = from; at < to; at++)
		node_add(node, build_statement(node->function, children->items[at]));
	return node;
}

// What stands before the test of an if, switch or while runs first.
static struct node *build_test(const struct node *model, const cursor_list *children, size_t test)
{
	struct node *node = build_statement(model->function, children->items[test]);
	while (test--)
		node = make_binary(node, OP_COMMA, build_statement(model->function, children->items[test]),
		                   node);
	return node;
}

static bool semicolon_follows(CXCursor cursor)
{
	struct span span = span_of(cursor);
	struct text text = file_text(span.file);
	return span.end < text.size && text.bytes[span.end] == ';';
}

void check_header(const struct node *statement, CXCursor first_shown)
{
	struct span before = statement->span;
	before.end = span_of(first_shown).begin;
	struct text text = span_text(&before);
	if (memchr(text.bytes, ';', text.size))
		statement->function->error = keep_format(
			"libclang does not show the statement in the header at line %u; move it out",
			before.line);
}

static struct node *build_if(struct node *node, const cursor_list *children)
{
	size_t test = 0;
	while (test + 2 < children->count && !clang_isExpression(children->items[test].kind))
		test++;
	struct text text = span_text(&node->span);
	if (test + 2 < children->count && text_take(&text, "if") && semicolon_follows(children->items[test]))
		test++;
	node_add(node, build_test(node, children, test));
	with_children(node, children, test + 1, children->count);
	while (node->kids.count < 3)
		node_add(node, empty_at(node));
	return node;
}

// The tokens from a statement's start on, in the macro's definition if it comes from one.
static CXToken *spelled_tokens(const struct unit *unit, CXCursor cursor, unsigned bytes, unsigned *count)
{
	CXSourceLocation start = clang_getCursorLocation(cursor);
	CXToken *tokens;
	clang_tokenize(clang_unit(unit), clang_getRange(start, start), &tokens, count);
	if (!*count || !bytes)
		return tokens;
	CXFile file;
	unsigned offset;
	start = clang_getTokenLocation(clang_unit(unit), tokens[0]);
	clang_disposeTokens(clang_unit(unit), tokens, *count);
	clang_getFileLocation(start, &file, NULL, NULL, &offset);
	size_t size = 0;
	clang_getFileContents(clang_unit(unit), file, &size);
	offset = ph_min(offset + bytes, size);
	clang_tokenize(clang_unit(unit),
	               clang_getRange(start, clang_getLocationForOffset(clang_unit(unit), file, offset)),
	               &tokens, count);
	return tokens;
}

// libclang leaves out the empty parts of a header. Bit n is set if part n is there.
static unsigned parts_present(const struct unit *unit, CXCursor cursor)
{
	unsigned count, present = 0, part = 0, depth = 1;
	CXToken *tokens = spelled_tokens(unit, cursor, MOST_HEADER_BYTES, &count);
	for (unsigned at = 2; depth && at < count && part < LOOP_BODY; at++) {
		const char *token = keep_string(clang_getTokenSpelling(clang_unit(unit), tokens[at]));
		depth += is_listed(token, " ( { ") - is_listed(token, " ) } ");
		if (depth == 1 && *token == ';')
			part++;
		else if (depth && clang_getTokenKind(tokens[at]) != CXToken_Comment)
			present |= 1U << part;
	}
	clang_disposeTokens(clang_unit(unit), tokens, count);
	return present;
}

static struct node *build_for(struct node *loop, CXCursor cursor, const cursor_list *children)
{
	bool declares_in_test = false;
	vec_each(child, children)
		declares_in_test |= child->kind == CXCursor_VarDecl;
	size_t parts = children->count - 1 - declares_in_test, at = 0;
	unsigned present = parts == LOOP_BODY ? ~0U : parts ? parts_present(loop->function->unit, cursor) : 0;
	if (parts < LOOP_BODY && (size_t)__builtin_popcount(present) != parts)
		loop->function->error =
			keep_format("the header of the loop at line %u is hidden by macros", loop->span.line);
	for (unsigned part = LOOP_INIT; part < LOOP_BODY; part++) {
		size_t taken = present >> part & 1 ? 1 + (part == LOOP_TEST && declares_in_test) : 0;
		cursor_list rest = { .items = children->items + at };
		bool is_there = taken && at + taken < children->count;
		node_add(loop, is_there ? build_test(loop, &rest, taken - 1) : empty_at(loop));
		at += taken;
	}
	return with_children(loop, children, children->count - 1, children->count);
}

static struct node *build_loop(struct function *function, CXCursor cursor, const cursor_list *children)
{
	struct node *loop = node_new(function, NODE_LOOP, cursor);
	CXSourceLocation start = clang_getCursorLocation(cursor);
	unsigned expansion;
	clang_getExpansionLocation(start, NULL, NULL, NULL, &expansion);
	struct text text = span_text(&loop->span);
	text.size = ph_min(text.size, strlen("while") + 1);
	loop->is_from_macro =
		expansion != loop->span.begin ||
		!(text_has_word(text, "for") || text_has_word(text, "while") || text_has_word(text, "do"));
	vec_push(&function->loops, loop);
	if (cursor.kind == CXCursor_ForStmt)
		return build_for(loop, cursor, children);
	if (cursor.kind == CXCursor_CXXForRangeStmt)
		return build_range_loop(loop, children);
	loop->op = cursor.kind == CXCursor_DoStmt ? LOOP_DO : LOOP_WHILE;
	size_t body = loop->op == LOOP_DO ? 0 : children->count - 1;
	node_add(loop, empty_at(loop));
	node_add(loop,
	         body ? build_test(loop, children, body - 1) : build_statement(function, vec_last(children)));
	return with_children(node_add(loop, empty_at(loop)), children, body, body + 1);
}

static struct node *build_return(struct node *node, const cursor_list *children)
{
	if (!children->count)
		return node;
	struct node *value = build_statement(node->function, children->items[0]);
	vec_push(&node->function->returns, node);
	return node_add(node, node->function->returns_reference ? make_address(value) : value);
}

// Or NULL.
static const char *number_text(const struct function *function, CXCursor constant)
{
	CXEvalResult result = function->is_dependent ? NULL : clang_Cursor_Evaluate(constant);
	bool is_known = result && clang_EvalResult_getKind(result) == CXEval_Int && !open_macro_of(constant);
	const char *text = is_known ? keep_format("%lld", clang_EvalResult_getAsLongLong(result)) : NULL;
	clang_EvalResult_dispose(result);
	return text;
}

/** A case within another statement, as in Duff's device, is entered as a label is. */
static void note_inner_cases(struct node *node, bool is_top)
{
	if (node->kind == NODE_CASE && !is_top) {
		struct node *label = node_like(node, NODE_LABEL, NULL, NULL);
		label->name = "case";
		node_add(node, label);
		vec_push(&node->function->labels, label);
	}
	is_top &= node->kind == NODE_CASE || (node->kind == NODE_BLOCK && node->parent->kind == NODE_SWITCH);
	for (size_t at = 0; node->kind <= NODE_TRY && node->kind != NODE_SWITCH && at < node->kids.count;
	     at++)
		note_inner_cases(kid(node, at), is_top);
}

static struct node *build_with_children(struct function *function, CXCursor cursor,
                                        const cursor_list *children)
{
	size_t count = children->count;
	struct node *node;
	switch (cursor.kind) {
	case CXCursor_IfStmt:
		return build_if(node_new(function, NODE_IF, cursor), children);
	case CXCursor_ForStmt:
	case CXCursor_CXXForRangeStmt:
	case CXCursor_WhileStmt:
	case CXCursor_DoStmt:
		return build_loop(function, cursor, children);
	case CXCursor_SwitchStmt:
		node = node_new(function, NODE_SWITCH, cursor);
		check_header(node, children->items[0]);
		with_children(node_add(node, build_test(node, children, count - 2)), children, count - 1,
		              count);
		note_inner_cases(kid(node, 1), true);
		return node;
	case CXCursor_CaseStmt:
	case CXCursor_DefaultStmt:
		node = node_new(function, NODE_CASE, cursor);
		node->value = cursor.kind == CXCursor_DefaultStmt;
		node->name = count == 2 ? number_text(function, children->items[0]) : NULL;
		return with_children(node, children, count - 1, count);
	case CXCursor_LabelStmt:
		node = node_new(function, NODE_LABEL, cursor);
		node->name = cursor_name(cursor);
		vec_push(&function->labels, node);
		return with_children(node, children, 0, count);
	case CXCursor_GotoStmt:
		node = node_new(function, NODE_GOTO, cursor);
		node->name = cursor_name(children->items[0]);
		return node;
	case CXCursor_IndirectGotoStmt:
		return with_children(node_new(function, NODE_GOTO, cursor), children, 0, count);
	case CXCursor_BreakStmt:
		return node_new(function, NODE_BREAK, cursor);
	case CXCursor_ContinueStmt:
		return node_new(function, NODE_CONTINUE, cursor);
	case CXCursor_ReturnStmt:
		return build_return(node_new(function, NODE_RETURN, cursor), children);
	case CXCursor_CXXTryStmt:
		return with_children(node_new(function, NODE_TRY, cursor), children, 0, count);
	default:
		return with_children(node_new(function, NODE_BLOCK, cursor), children, 0, count);
	}
}

struct node *build_statement(struct function *function, CXCursor cursor)
{
	if (clang_isExpression(cursor.kind))
		return build_expression(function, cursor);
	if (cursor.kind == CXCursor_VarDecl || cursor.kind == CXCursor_UnexposedDecl)
		return build_variable(function, cursor);
	if (cursor.kind == CXCursor_GCCAsmStmt || cursor.kind == CXCursor_MSAsmStmt)
		return build_opaque(function, cursor);
	if (cursor.kind == CXCursor_TypedefDecl)
		return with_lengths(node_new(function, NODE_BLOCK, cursor), cursor, clang_getNullCursor());
	if (!clang_isStatement(cursor.kind))
		return node_new(function, NODE_BLOCK, cursor);
	cursor_list children = cursor_children(cursor);
	struct node *node = build_with_children(function, cursor, &children);
	vec_free(&children);
	return node;
}

void build_body(struct function *function)
{
	const struct c_function *own = (struct c_function *)function;
	struct node *body = function->body;
	body->span = span_of(own->body);
	function->is_in_header = !clang_Location_isFromMainFile(clang_getCursorLocation(own->body));
	if (own->cursor.kind == CXCursor_Constructor) {
		cursor_list initializers = cursor_operands(own->cursor);
		vec_each(initializer, &initializers) {
			struct node *value = build_expression(function, *initializer);
			bool may_bind = initializer->kind != CXCursor_UnexposedExpr && node_is_object(value);
			node_add(body,
			         node_like(body, NODE_OTHER, may_bind ? make_address(value) : value, NULL));
		}
		vec_free(&initializers);
	}
	node_add(body, build_statement(function, own->body));
}
