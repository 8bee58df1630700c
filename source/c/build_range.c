// `for (x : r) body` becomes `for (p = &r, i = 0; i < size of *p; i++) { x = (*p)[i]; body }`.
#include "core/text.h"
#include "source/c/build.h"

static struct variable *declare(struct node *init, enum type_class class, struct node *value)
{
	struct variable *variable = keep_new(struct variable);
	*variable = (struct variable){ .name = "the range",
		                       .type = { .class = class, .size = sizeof(void *), .is_signed = true },
		                       .owner = init->function,
		                       .declaration = node_like(init, NODE_DECLARE, value, NULL),
		                       .is_synthetic = true };
	variable->declaration->variable = variable;
	node_add(init, variable->declaration);
	return variable;
}

static enum CXChildVisitResult find_iterator(CXCursor cursor, CXCursor parent, CXClientData type)
{
	(void)parent;
	if (cursor.kind != CXCursor_DeclRefExpr || !starts_with(cursor_name(cursor), "__begin"))
		return CXChildVisit_Recurse;
	*(struct type *)type = type_of(clang_getCursorType(cursor));
	return CXChildVisit_Break;
}

static struct node *build_element(struct node *loop, CXCursor variable, struct node *range,
                                  struct node *index)
{
	struct type iterator = { 0 };
	clang_visitChildren(variable, find_iterator, &iterator);
	CXType type = clang_type(&range->type);
	struct node model = *range;
	model.type = type_of(iterator.class == TYPE_POINTER ? target_of(clang_type(&iterator))
	                                                    : clang_getCursorType(variable));
	loop->function->is_dependent |= clang_type(&iterator).kind == CXType_Invalid;
	loop->is_sequential = iterator.class != TYPE_POINTER && !is_listed(standard_name_of(type), " deque ");
	if (loop->is_sequential)
		loop->flaw = "its range is not known to have random-access iterators";
	if (range->type.class == TYPE_ARRAY || (library_is_container(type) && !library_is_bit_vector(type))) {
		struct node *element = node_like(&model, NODE_ELEMENT, range, index);
		element->is_owned =
			range->type.class != TYPE_ARRAY && !is_listed(standard_name_of(type), " array ");
		return element;
	}
	if (iterator.class == TYPE_POINTER)
		return make_pointee(&model, make_notional_member(range, range, TYPE_POINTER), index);
	return make_pointee(&model, hidden_iteration(node_like(&model, NODE_CALL, range, index), &iterator),
	                    NULL);
}

struct node *build_range_loop(struct node *loop, const cursor_list *children)
{
	struct function *function = loop->function;
	CXCursor variable = children->items[children->count - 3];
	struct node *range = build_expression(function, children->items[children->count - 2]);
	struct node model = *range, *init = node_like(loop, NODE_BLOCK, NULL, NULL);
	struct variable *pointer = declare(init, TYPE_POINTER, make_address(range));
	struct variable *counter = declare(init, TYPE_INTEGER, make_integer(loop, 0));
	if (range->type.class != TYPE_ARRAY && !*type_library_name(&model.type)) {
		struct node *ends = node_like(loop, NODE_CALL, NULL, NULL);
		ends->op = CALL_LIBRARY;
		node_add(init, hidden_iteration(ends, &model.type));
	}
	struct node *size = make_notional_member(
		loop, make_pointee(&model, make_variable(&model, pointer), NULL), TYPE_INTEGER);
	struct node *element =
		build_element(loop, variable, make_pointee(&model, make_variable(&model, pointer), NULL),
	                      make_variable(loop, counter));
	struct node *declaration = build_declaration(function, variable, element);
	check_header(loop, variable);
	if (variable.kind != CXCursor_VarDecl)
		loop->flaw = "it has a structured binding, which clang's OpenMP rejects";
	loop->op = LOOP_RANGE;
	node_add(loop, init);
	node_add(loop, make_binary(loop, OP_LESS, make_variable(loop, counter), size));
	node_add(loop, make_assignment(loop, OP_ADD, make_variable(loop, counter), make_integer(loop, 1)));
	return node_add(loop, node_like(loop, NODE_BLOCK, declaration,
	                                build_statement(function, vec_last(children))));
}
