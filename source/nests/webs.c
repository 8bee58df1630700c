// The scalars of a nest. Each iteration of some loop has its own value, so only its statements conflict.
#include "source/facts/folds.h"
#include "source/ir/flow.h"
#include "source/nests/nest.h"

node_list part_declarations(const struct loop_nest *nest, const struct part *statement)
{
	node_list found = { 0 };
	if (nest->is_fortran || statement->counted || nest->text.bytes[statement->placing.range.begin] == '{')
		return found;
	vec_each(node, &statement->nodes) {
		if ((*node)->kind == NODE_DECLARE)
			vec_push(&found, *node);
		vec_each(child, &(*node)->kids)
			if ((*node)->kind == NODE_BLOCK && (*child)->kind == NODE_DECLARE)
				vec_push(&found, *child);
	}
	keep(found.items);
	return found;
}

bool part_declares(const struct loop_nest *nest, const struct part *statement)
{
	return part_declarations(nest, statement).count ||
	       (!nest->is_fortran && node_is_empty(part_node(statement)) &&
	        !strchr("{;", nest->text.bytes[statement->placing.range.begin]));
}

static struct web *web_new(struct loop_nest *nest, struct web web)
{
	return *vec_push(&nest->webs, keep(ph_memdup(&web, sizeof(web))));
}

static bool is_scalar(const struct variable *variable)
{
	bool is_captured = false;
	vec_each(use, &variable->uses)
		is_captured |= (*use)->function != variable->uses.items[0]->function;
	return variable->type.class >= TYPE_BOOL && variable->type.class <= TYPE_POINTER &&
	       !variable->type.is_volatile && !is_captured && !variable_escapes(variable);
}

/** The study sees nothing of the memory that such a pointer leads to. */
static bool may_point_to_new_memory(struct study *study, const struct variable *variable)
{
	node_list values = { 0 };
	const struct node *declaration = variable->declaration;
	if (declaration && declaration->kids.count && node_is_within(declaration, study->loop))
		vec_push(&values, kid(declaration, 0));
	vec_each(use, &variable->uses)
		if (node_use(*use) == USE_SET && node_is_within(*use, study->loop))
			vec_push(&values, kid((*use)->parent, 1));
	bool may = false;
	vec_each(value, &values)
		may |= variable->type.class == TYPE_POINTER &&
		       path_of_target(study, (struct expression){ *value, &study->own }).root == ROOT_LOCAL;
	vec_free(&values);
	return may;
}

static void add_local_web(struct loop_nest *nest, struct part *declaring, const struct variable *variable)
{
	struct web *web = web_new(nest, (struct web){ variable, .home = declaring->loop });
	web->is_opaque = !variable || variable->is_static || !is_scalar(variable) ||
	                 may_point_to_new_memory(&nest->study, variable);
	vec_each(statement, &nest->statements)
		if ((*statement)->number >= declaring->number && part_is_within(*statement, web->home) &&
		    (*statement == declaring || web->is_opaque || part_mentions(*statement, variable) ||
		     part_runs_under(*statement, variable)))
			vec_push(&web->users, *statement);
}

static const struct part *home_of(const struct part *user, const struct variable *variable)
{
	const struct part *loop = user->loop;
	while (loop && (flow_reads_after(variable, part_node(loop)->top, part_node(loop)) ||
	                flow_reads_after(variable, part_node(loop)->bottom, NULL)))
		loop = loop->loop;
	return loop;
}

static void add_outer_webs(struct loop_nest *nest, const struct variable *variable)
{
	VEC(const struct part *) homes = { 0 };
	part_list users = { 0 };
	bool has_homes = true;
	vec_each(statement, &nest->statements)
		if (part_mentions(*statement, variable))
			has_homes &=
				*vec_push(&homes, home_of(*vec_push(&users, *statement), variable)) != NULL;
	struct web *web = NULL;
	for (size_t at = 0; has_homes && at < users.count; at++) {
		const struct part *home = homes.items[at];
		vec_each(other, &homes)
			home = part_is_within(home, *other) ? *other : home;
		if (!web || web->home != home)
			web = web_new(nest, (struct web){ variable, .home = home });
		vec_push(&web->users, users.items[at]);
	}
	vec_free(&homes);
	vec_free(&users);
}

const char *find_webs(struct loop_nest *nest)
{
	struct study *study = &nest->study;
	vec_each(statement, &nest->statements) {
		if (((*statement)->declares_counters = part_declares_counters(nest, *statement)))
			continue;
		node_list declarations = part_declarations(nest, *statement);
		vec_each(declaration, &declarations)
			add_local_web(nest, *statement, (*declaration)->variable);
		if (!declarations.count && part_declares(nest, *statement))
			add_local_web(nest, *statement, NULL);
	}
	vec_each(write, &study->writes) {
		const struct variable *variable = path_variable(&(*write)->path);
		if (!variable || (*write)->path.count || !touch_is_of_memory(nest, *write))
			continue;
		if (may_point_to_new_memory(study, variable))
			return keep_format("it points %s to memory of an iteration's own", variable->name);
		if (is_scalar(variable) && !variable_is_read_later(study, variable, true))
			add_outer_webs(nest, variable);
	}
	return NULL;
}

static bool may_write(const struct web *web, const struct part *user)
{
	if (web->is_opaque || !web->variable || part_holds(user, web->variable->declaration))
		return true;
	vec_each(use, &web->variable->uses)
		if (part_holds(user, *use) && use_may_change(*use))
			return true;
	return false;
}

static bool is_only_web(const struct loop_nest *nest, const struct web *web)
{
	vec_each(other, &nest->webs)
		if (*other != web && (*other)->variable == web->variable)
			return false;
	return true;
}

static bool sets_once(const struct loop_nest *nest, const struct web *web, const struct part *statement)
{
	bool does = !web->is_opaque && web->home == statement->loop && web->users.items[0] == statement &&
	            web->users.count > 1 && is_only_web(nest, web);
	for (size_t at = 1; does && at < web->users.count; at++)
		does = !may_write(web, web->users.items[at]);
	return does;
}

static bool is_allocation(const struct node *node, const void *unused)
{
	(void)unused;
	return node->kind == NODE_CALL && node->op == CALL_ALLOCATE;
}

static bool only_sets_scalars(const struct loop_nest *nest, const struct part *statement)
{
	struct node *node = part_node(statement);
	node_list declarations = part_declarations(nest, statement);
	bool is_assignment = statement->nodes.count == 1 && node->kind == NODE_ASSIGN &&
	                     node->op == OP_ASSIGN && kid(node, 0)->kind == NODE_VARIABLE;
	bool does = is_assignment ? !has_effects(kid(node, 1)) : declarations.count;
	vec_each(declaration, &declarations)
		does &= (*declaration)->kids.count && !has_effects(*declaration);
	vec_each(touch, &statement->touches)
		does &= !(*touch)->is_write || !touch_is_of_memory(nest, *touch);
	return does && statement->nodes.count == 1 && !statement->has_unknown_effects &&
	       !node_find(node, is_allocation, NULL);
}

static bool has_part(const part_list *parts, const struct part *wanted)
{
	vec_each(part, parts)
		if (*part == wanted)
			return true;
	return false;
}

static void mark_if_definition(struct loop_nest *nest, struct part *statement)
{
	bool is = statement->loop && only_sets_scalars(nest, statement);
	vec_each(conflict, &nest->conflicts)
		if ((*conflict)->first == statement || (*conflict)->second == statement)
			is &= (*conflict)->doubt == NEST_DOUBT_OVERLAP;
	vec_each(web, &nest->webs)
		if (has_part(&(*web)->users, statement))
			is &= (*web)->is_definition || sets_once(nest, *web, statement);
	statement->is_definition = is;
	vec_each(web, &nest->webs)
		(*web)->is_definition |= is && (*web)->users.items[0] == statement;
}

static struct conflict_end end_in(const struct web *web, const struct part *user)
{
	return (struct conflict_end){ user, web->destination, user->context, may_write(web, user) };
}

static void add_own_conflicts(struct loop_nest *nest, const struct web *web)
{
	struct conflict like = { .name = web->variable ? web->variable->name : "a declaration", .web = web };
	vec_each(first, &web->users)
		vec_each(second, &web->users)
			if (may_write(web, *first) || may_write(web, *second))
				add_meetings(nest, like, end_in(web, *first), end_in(web, *second),
				             set_everything(), web->home);
}

/** A variable that has no value yet where the web begins. */
static bool is_set_in_nest(const struct node *node, const void *context)
{
	const struct loop_nest *nest = context;
	vec_each(web, &nest->webs)
		if (node->kind == NODE_VARIABLE && (*web)->variable == node->variable)
			return true;
	return node->kind == NODE_ASSIGN;
}

static const char *target_text(const struct loop_nest *nest, const struct part *statement)
{
	const char *text = part_text(nest, statement), *end = strchr(text, '=');
	while (end && end > text && end[-1] == ' ')
		end--;
	text = keep_format("%.*s", end ? (int)(end - text) : 0, text);
	return *text && strchr(")]", text[strlen(text) - 1]) && !strpbrk(text, "\n/!") &&
	                       (nest->is_fortran ||
	                        strcmp(text, node_spelling(kid(part_node(statement), 0))) == 0)
	               ? text
	               : NULL;
}

/** The element that its last user, as in `c[i][j] = sum`, writes; or NULL. */
static const struct touch *final_store(struct loop_nest *nest, const struct web *web)
{
	const struct part *last = vec_last(&web->users);
	struct node *node = part_node(last);
	if (web->is_opaque || !web->home || last->loop != web->home || last->nodes.count != 1 ||
	    node->kind != NODE_ASSIGN || node->op != OP_ASSIGN || may_write(web, last) ||
	    node_find(kid(node, 0), is_set_in_nest, nest) || !target_text(nest, last))
		return NULL;
	const struct type *type = &web->variable->type;
	vec_each(each, &last->touches) {
		const struct touch *touch = *each;
		bool fits = touch->is_write && touch->at.node == kid(node, 0) && touch->path.count &&
		            touch->path.root == ROOT_OUTER && !touch->at.node->is_bit_field &&
		            type_is_arithmetic(type) && touch->type.class == type->class &&
		            touch->type.size == type->size && touch->type.is_signed == type->is_signed;
		for (unsigned at = 0; at < touch->path.count; at++)
			fits &= !touch->subscripts[at].is_unknown;
		if (fits)
			return touch;
	}
	return NULL;
}

static bool varies_with(const struct study *study, const struct polynomial *value, const struct part *loop)
{
	bool does = value->is_unknown;
	each_term(term, *value)
		each_factor(id, term)
			does |= *id == loop->counted->counter->symbol ||
			        (symbol_at(study, *id)->divisor &&
			         varies_with(study, &symbol_at(study, *id)->dividend, loop));
	return does;
}

static bool repeats_in(const struct study *study, const struct part *statement, const struct touch *touch,
                       const struct part *loop)
{
	bool does = touch->context == statement->context && touch->path.root == ROOT_OUTER;
	for (unsigned at = 0; at < touch->path.count; at++)
		does &= !varies_with(study, &touch->subscripts[at], loop);
	for (const struct part *inner = statement->loop; inner != loop; inner = inner->loop)
		vec_each(limit, &inner->counted->counter->limits)
			does &= !varies_with(study, limit, loop);
	return does;
}

// If each iteration of a loop uses the same places, that loop would carry any overlap with them.
static struct nest_doubt doubt_of_destination(const struct loop_nest *nest, const struct web *web,
                                              const struct touch *store, const struct part *statement,
                                              const struct touch *touch)
{
	const char *assumption =
		keep_format("%s overlaps nothing else that the nest uses", touch_name(store));
	for (const struct part *loop = web->home; loop; loop = loop->loop)
		if (repeats_in(&nest->study, statement, touch, loop))
			return (struct nest_doubt){ NEST_DOUBT_SHARED, part_line(loop),
				                    .assumption = assumption };
	return (struct nest_doubt){ NEST_DOUBT_APART, part_only_line(vec_last(&web->users)),
		                    part_only_line(statement), assumption };
}

/** Whether the element is free for the value, from the web's first user to its last. */
static bool is_left_alone(struct loop_nest *nest, struct web *web, const struct touch *store)
{
	const struct part *first = web->users.items[0], *last = vec_last(&web->users);
	struct conflict_end own = { last, store, last->context, true };
	vec_each(statement, &nest->statements) {
		if ((*statement)->number < first->number || (*statement)->number > last->number)
			continue;
		if ((*statement)->has_unknown_effects)
			return false;
		enum node_kind kind = part_node(first)->kind;
		bool is_before = *statement == first && first->loop == web->home && first->nodes.count == 1 &&
		                 (kind == NODE_ASSIGN || part_declares(nest, first));
		vec_each(touch, &(*statement)->touches) {
			if (*touch == store || (is_before && !(*touch)->is_write) ||
			    !touch_is_of_memory(nest, *touch))
				continue;
			if (meet_in_iteration(
				    nest, own,
				    (struct conflict_end){ *statement, *touch, (*touch)->context, false },
				    web->home))
				return false;
			if (!paths_may_meet(&store->path, &(*touch)->path) &&
			    touches_may_alias(&nest->study, store, *touch))
				vec_push(&web->doubts,
				         doubt_of_destination(nest, web, store, *statement, *touch));
		}
	}
	return true;
}

static void add_destination(struct loop_nest *nest, struct web *web)
{
	const struct touch *store = final_store(nest, web);
	if (!store || part_declarations(nest, web->users.items[0]).count > 1 ||
	    !is_left_alone(nest, web, store))
		return;
	struct conflict like = { .web = web, .is_of_destination = true };
	web->destination = store;
	web->destination_text = target_text(nest, vec_last(&web->users));
	vec_each(user, &web->users) {
		vec_each(other, &web->users)
			add_memory_conflicts(nest, like, end_in(web, *user), end_in(web, *other));
		vec_each(statement, &nest->statements)
			vec_each(touch, &(*statement)->touches)
				if (touch_is_of_memory(nest, *touch))
					add_memory_conflicts(nest, like, end_in(web, *user),
					                     (struct conflict_end){ *statement, *touch,
					                                            (*touch)->context,
					                                            (*touch)->is_write });
	}
}

void weigh_webs(struct loop_nest *nest)
{
	vec_each(statement, &nest->statements)
		mark_if_definition(nest, *statement);
	vec_each(web, &nest->webs)
		if (!(*web)->is_definition) {
			add_own_conflicts(nest, *web);
			add_destination(nest, *web);
		}
}
