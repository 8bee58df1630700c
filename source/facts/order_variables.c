// Which statements use each variable of a body, and whether a task can have a copy of it.
#include "core/text.h"
#include "source/facts/order_lister.h"

enum { LARGEST_COPY = 1 << 16, LARGEST_SLOT = 256 };

static bool has_value_semantics(const struct type *type)
{
	const char *name = type_library_name(type);
	struct type element = type->class == TYPE_ARRAY ? type_target(type) : type_details(type)->argument;
	if (type->is_volatile || !type->size || type->size > LARGEST_COPY)
		return false;
	if (is_listed(name, " basic_string "))
		return true;
	if (type->class == TYPE_ARRAY || is_listed(name, " vector "))
		return has_value_semantics(&element);
	return type->class != TYPE_OTHER &&
	       (type->class != TYPE_CLASS || (strstr(name, "iterator") && !strstr(name, "stream")));
}

static bool lends_only(struct node *address)
{
	struct node *call = address->parent;
	while (call && call->kind == NODE_CAST)
		call = call->parent;
	if (!call) // a static pointer starts with it
		return false;
	if (call->kind != NODE_CALL || !call->calls_library || library_trait(call) == STATEMENT_FOREIGN)
		return !address_is_kept(address);
	return !is_listed(call->name, " fgets ") || !address_is_kept(call) ||
	       (call->parent->kind == NODE_LOOP || call->parent->kind == NODE_IF ||
	        call->parent->kind == NODE_UNARY || call->parent->type.class == TYPE_BOOL);
}

static bool is_used_elsewhere(const struct study *study, const struct variable *variable)
{
	vec_each(use, &variable->uses)
		if ((*use)->function != study->loop->function ||
		    (variable->is_static && strstr(node_spelling(*use), "::")))
			return true;
	return variable->is_static && (variable->is_external || variable->declaration) &&
	       study->hiding_sites.count && variable_is_exposed(study, variable);
}

static const char *assignable_type(const struct variable *variable)
{
	if (variable->owner->unit->is_fortran)
		return variable->type.class < TYPE_ARRAY && fortran_declaration(variable)
		               ? keep_format("%s(kind(%s))", fortran_declaration(variable), variable->name)
		               : NULL;
	const char *spelling = type_details(&variable->type)->spelling;
	// A struct of C++ may have no default constructor.
	bool is_c = variable->span.file && is_listed(strrchr(variable->span.file->path, '.'), " .c ");
	bool is_simple = variable->type.class < TYPE_ARRAY ||
	                 (variable->type.class == TYPE_PLAIN && is_c && !variable->is_unassignable &&
	                  variable->type.size <= LARGEST_SLOT);
	spelling = variable->type_spelling && !strstr(variable->type_spelling, "auto")
	                   ? variable->type_spelling
	                   : spelling;
	if (!spelling || strpbrk(spelling, "([") || is_in_template(variable->owner))
		return NULL;
	if (starts_with(spelling, "const ") && variable->type.class != TYPE_POINTER)
		spelling += strlen("const ");
	return (is_simple || is_listed(type_library_name(&variable->type), " basic_string ")) &&
	                       !strstr(spelling, "*const")
	               ? spelling
	               : NULL;
}

static bool is_range_element(struct study *study, const struct variable *variable)
{
	struct node *declaration = variable->declaration;
	return variable->is_reference && study->loop->op == LOOP_RANGE && declaration &&
	       declaration->parent == kid(study->loop, LOOP_BODY) &&
	       path_of_target(study, (struct expression){ kid(declaration, 0), &study->own }).root ==
	               ROOT_OUTER;
}

static void note_use(const struct lister *lister, struct body_variable *facts, struct node *use)
{
	struct node *whole = node_whole_use(use);
	bool is_inside = node_is_in_iteration(use, lister->study->loop);
	statement_set bit = is_inside ? statement_bit(lister, use) : 0;
	facts->uses |= bit;
	if (node_use(whole) == USE_ADDRESS && !lends_only(whole->parent))
		facts->addressed |= bit ?: 1;
	if (facts->declared && use_may_change(use))
		facts->writes |= bit;
}

// Gives its number, from 1.
static uint32_t add_variable(struct lister *lister, const struct variable *variable)
{
	struct study *study = lister->study;
	vec_each(known, &lister->variables)
		if (*known == variable)
			return known - lister->variables.items + 1;
	vec_push(&lister->variables, variable);
	bool is_own = node_is_within(variable->declaration, study->loop);
	struct body_variable facts = {
		.name = variable->name,
		.declared = is_own ? statement_bit(lister, variable->declaration) : 0,
		.is_copyable = has_value_semantics(&variable->type) && !variable->is_reference &&
		               !variable->overlay && !variable->is_allocatable && !variable->is_member &&
		               !variable->is_binding && !(is_own && variable->is_static) &&
		               !is_used_elsewhere(study, variable),
		.is_element = is_range_element(study, variable),
	};
	facts.type = facts.is_copyable && variable->owner ? assignable_type(variable) : NULL;
	vec_each(use, &variable->uses)
		note_use(lister, &facts, *use);
	vec_each(touch, &touches_of(study, variable)->all)
		if (!path_depth(&(*touch)->path)) {
			facts.uses |= statement_bit(lister, (*touch)->site);
			facts.writes |= really_writes(*touch) ? statement_bit(lister, (*touch)->site) : 0;
		}
	// As in sizeof, which leaves no use.
	for (size_t at = 0; is_own && !facts.uses && at < lister->parts.count; at++)
		if (text_has_word(span_text(&lister->parts.items[at]->span), variable->name))
			facts.uses |= statement_bit(lister, lister->parts.items[at]);
	vec_push(&lister->facts->variables, facts);
	return lister->variables.count;
}

static void add_declared(struct lister *lister, const struct node *node)
{
	if (node->kind == NODE_DECLARE && node->variable && !node->variable->is_synthetic)
		add_variable(lister, node->variable);
	for (size_t at = 0; node->kind == NODE_BLOCK && at < node->kids.count; at++)
		add_declared(lister, kid(node, at));
}

void describe_variables(struct lister *lister)
{
	struct study *study = lister->study;
	struct node *loop = study->loop;
	add_declared(lister, loop->op == LOOP_RANGE ? kid(kid(loop, LOOP_BODY), 0) : kid(loop, LOOP_INIT));
	vec_each(part, &lister->parts)
		if (is_declaration_statement(*part))
			add_declared(lister, *part);
	vec_each(write, &study->writes)
		if ((*write)->row && (*write)->path.root == ROOT_OUTER && !path_depth(&(*write)->path))
			lister->facts->rows.items[(*write)->row - 1].variable =
				add_variable(lister, path_variable(&(*write)->path));
}
