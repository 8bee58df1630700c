// What each of a body's own statements calls and touches, from which the stages of a pipeline are cut.
#include "source/facts/order_lister.h"

enum { LOOP_WEIGHT = 1000, CALL_WEIGHT = 40, MOST_WEIGHT = 1 << 24 };
enum { MOST_COMPARED = 32 /* touches of one statement */ };

// None keeps a pointer that it is given, or gives one to memory of its own.
static const char readers[] = " scanf fscanf fgets fread read getchar getc fgetc feof ferror eof good fail"
			      " operator>> rand random drand48 lrand48 mrand48 ";
static const char printers[] = " printf fprintf puts fputs putchar putc fputc fwrite fflush operator<< ";
static const char harmless[] =
	" sscanf operator++ operator-- operator* operator-> operator!= operator== operator!"
	" operator() ";

// The middle of a long body counts as one statement.
static size_t index_of_part(const struct lister *lister, size_t part)
{
	size_t excess = lister->parts.count - ph_min(lister->parts.count, MOST_STATEMENTS - 1),
	       middle = MOST_STATEMENTS / 2;
	return 1 + (part <= middle ? part : part - ph_min(excess, part - middle));
}

static size_t index_of(const struct lister *lister, const struct node *node)
{
	for (; node && node != lister->study->loop; node = node->parent) {
		const size_t *index = u64_map_get(&lister->indices, (uintptr_t)node);
		if (index)
			return *index;
	}
	return 0;
}

statement_set statement_bit(const struct lister *lister, const struct node *node)
{
	return 1U << index_of(lister, node);
}

static bool is_of_stream(const struct node *call)
{
	return call->kids.count &&
	       strstr(type_library_name(&type_details(&kid(call, 0)->type)->target), "stream");
}

uint32_t library_trait(const struct node *call)
{
	if (is_in_fortran(call))
		return fortran_trait(call);
	if (is_listed(call->name, readers) ||
	    (is_listed(call->name, " getline ") && call->kids.count > 1 && kid(call, 1)->is_single))
		return STATEMENT_READS;
	if (is_listed(call->name, printers) ||
	    (is_listed(call->name, " put write flush ") && is_of_stream(call)))
		return STATEMENT_PRINTS;
	return is_listed(call->name, harmless) || !strcmp(call->name ?: "", "operator bool")
	               ? 0
	               : STATEMENT_FOREIGN;
}

/** The call by which the program's own text leads to `at`; `at` itself if it is in that text. */
static struct node *own_node(struct expression at)
{
	while (at.frame->caller && at.frame->function->is_system)
		at = (struct expression){ at.frame->call, at.frame->caller };
	return at.node;
}

static uint32_t trait_of_unfollowed(struct expression at)
{
	const struct node *call = own_node(at);
	return call->kind == NODE_CALL && call->calls_library ? library_trait(call) : STATEMENT_HIDES;
}

static void note_callee(struct lister *lister, const struct function *callee, statement_set caller)
{
	size_t index = (uintptr_t)u64_map_get(&lister->callees, (uintptr_t)callee);
	if (!callee->span.file)
		return;
	if (!index) {
		vec_push(&lister->facts->callees,
		         (struct callee_lines){ .file = basename(callee->span.file->path),
		                                .first = callee->span.line,
		                                .last = node_last_line(callee->body) });
		// NOLINTNEXTLINE(performance-no-int-to-ptr): an index
		u64_map_put(&lister->callees, (uintptr_t)callee,
		            (void *)(index = lister->facts->callees.count));
	}
	lister->facts->callees.items[index - 1].callers |= caller;
}

static bool is_abort(const struct node *call)
{
	return is_listed(call->name,
	                 " abort __assert_fail __builtin_trap __builtin_unreachable __builtin_abort ") ||
	       call->function->is_system;
}

void survey_statement(struct lister *lister, size_t index, struct expression at)
{
	const struct node *node = at.node;
	struct body_statement *statement = &lister->facts->statements.items[index];
	struct frame *callee = u64_map_get(&at.frame->callees, (uintptr_t)node);
	uint32_t weight = node->kind == NODE_LOOP ? LOOP_WEIGHT : 1;
	if (callee) {
		note_callee(lister, callee->function, 1U << index);
		survey_statement(lister, index, (struct expression){ callee->function->body, callee });
	} else if (node->kind == NODE_CALL && node_never_returns(at.node)) {
		statement->traits |= is_abort(node) ? 0 : STATEMENT_EXITS;
	} else if (node->kind == NODE_CALL) {
		weight = node->calls_library ? CALL_WEIGHT : LOOP_WEIGHT;
	}
	if ((node->kind == NODE_BREAK || node->kind == NODE_CONTINUE) && !at.frame->caller &&
	    jump_owner(node) == lister->study->loop)
		statement->traits |= node->kind == NODE_BREAK ? STATEMENT_BREAKS : STATEMENT_CONTINUES;
	statement->weight = ph_min(statement->weight + weight, MOST_WEIGHT);
	for (size_t child = 0; child < node->kids.count; child++)
		if (at.frame->caller || !u64_map_get(&lister->indices, (uintptr_t)kid(node, child)))
			survey_statement(lister, index, kid_of(at, child));
}

static void add_header(struct lister *lister)
{
	struct node *loop = lister->study->loop;
	struct body_statement *header =
		vec_push(&lister->facts->statements, (struct body_statement){ .first_line = loop->span.line,
	                                                                      .last_line = loop->span.line });
	for (unsigned part = LOOP_TEST; loop->op != LOOP_RANGE && part < LOOP_BODY; part++)
		if (!node_is_empty(kid(loop, part))) {
			header->last_line = node_last_line(kid(loop, part));
			survey_statement(lister, 0,
			                 (struct expression){ kid(loop, part), &lister->study->own });
		}
}

static bool opens_with(const struct node *node, const char *word)
{
	struct text text = span_text(&node->span);
	return text_take(&text, word);
}

bool is_declaration_statement(const struct node *part)
{
	if (is_in_fortran(part))
		return false;
	return part->kind == NODE_DECLARE ||
	       (part->kind == NODE_BLOCK && !opens_with(part, "{") && !opens_with(part, ";"));
}

static bool names_type(const struct node *part)
{
	return is_declaration_statement(part) && (node_is_empty(part) || opens_with(part, "enum"));
}

// False if a macro hides where one ends.
static bool add_statements(struct lister *lister)
{
	struct order_facts *facts = lister->facts;
	uint64_t end = 0;
	for (size_t at = 0; at < lister->parts.count; at++) {
		struct node *part = lister->parts.items[at];
		bool is_hoisted = part->parent != vec_last(&lister->parts)->parent;
		struct text_range range = is_hoisted ? node_range(part) : statement_range(part);
		size_t index = index_of_part(lister, at);
		if (!range.end || range.begin < end)
			return false;
		end = is_hoisted ? end : range.end;
		if (index == facts->statements.count)
			vec_push(&facts->statements,
			         (struct body_statement){ .range = range, .first_line = part->span.line });
		struct body_statement *statement = &facts->statements.items[index];
		statement->range.end = range.end;
		statement->type = is_hoisted ? hoisted_type(part) : NULL;
		statement->last_line = node_last_line(part);
		statement->traits |= hazard_if(is_declaration_statement(part), STATEMENT_DECLARES) |
		                     hazard_if(names_type(part), STATEMENT_NAMES);
		survey_statement(lister, index, (struct expression){ part, &lister->study->own });
	}
	return true;
}

static bool is_stream(const struct touch *touch)
{
	return strstr(type_library_name(&touch->type), "stream") ||
	       strstr(type_details(&touch->type)->spelling ?: "", "_IO_FILE");
}

// Of a library's iterator. It reads the links of a container, which no store to an element changes.
static bool is_in_advance(const struct touch *touch)
{
	return touch->at.frame->function->is_system &&
	       is_listed(own_node(touch->at)->name, " operator++ operator-- ") && path_depth(&touch->path);
}

// printf does not promise to leave its arguments alone.
bool really_writes(const struct touch *touch)
{
	if (!touch->is_write || !touch->is_by_argument)
		return touch->is_write;
	const struct node *call = touch->at.node->parent;
	bool is_printed =
		call->kind == NODE_CALL && call->calls_library && is_listed(call->name, " printf fprintf ");
	return !(is_printed && !is_stream(touch)) && !is_in_advance(touch);
}

static bool is_lent(const struct touch *write)
{
	const struct node *call =
		write->at.frame->function->is_system ? own_node(write->at) : write->at.node->parent;
	return write->is_by_argument && call->kind == NODE_CALL && call->calls_library &&
	       call->op < CALL_LIBRARY;
}

static void describe_rows(struct lister *lister, const struct loop_source *source)
{
	struct study *study = lister->study;
	for (size_t at = 0; at < source->written.count; at++)
		vec_push(&lister->facts->rows, (struct row_use){ 0 });
	struct u64_map seen = { 0 };
	struct row_use *rows = lister->facts->rows.items;
	vec_each(each, &study->touches) {
		const struct touch *touch = *each;
		statement_set bit = statement_bit(lister, touch->site);
		if (touch->is_write && touch->row) {
			struct row_use *row = &rows[touch->row - 1];
			row->uses |= bit;
			row->writes |= really_writes(touch) ? bit : 0;
			row->is_stream |= is_stream(touch);
			row->is_lent |= is_lent(touch) && really_writes(touch);
		}
		if (u64_map_get(&seen, likeness_key(touch) + bit))
			continue;
		u64_map_put(&seen, likeness_key(touch) + bit, *each);
		vec_each(write, &touches_of(study, path_variable(&touch->path))->writes)
			if ((*write)->row && paths_may_meet(&(*write)->path, &touch->path))
				rows[(*write)->row - 1].uses |= bit;
	}
	u64_map_free(&seen, NULL);
}

static bool is_plain(const struct touch *touch)
{
	return !touch->is_by_argument && !touch->at.frame->function->is_system;
}

// Two uses of one variable are left to its own facts.
static bool may_conflict(const struct study *study, const struct touch *a, const struct touch *b)
{
	bool is_dropped = !a->is_write && !node_value_is_used(a->at.node); // as what ++it gives
	if ((!really_writes(a) && !really_writes(b)) || (is_in_advance(a) && is_plain(b)) || is_dropped)
		return false;
	return paths_may_meet(&a->path, &b->path) ? !path_is_declared(&a->path) || !path_is_declared(&b->path)
	                                          : touches_may_alias(study, a, b);
}

static bool is_within_reach(const struct touch *touch)
{
	const struct variable *variable = path_variable(&touch->path);
	return !path_is_declared(&touch->path) || variable->is_static;
}

/** One for each statement and way of touching, since those that are alike have the same conflicts. */
static touch_list distinct_touches(const struct lister *lister)
{
	touch_list distinct = { 0 };
	struct u64_map seen = { 0 };
	vec_each(each, &lister->study->touches) {
		const struct touch *touch = *each;
		uint64_t key = likeness_key(touch) + (index_of(lister, touch->site) << 2 |
		                                      really_writes(touch) << 1 | is_plain(touch));
		if (!u64_map_get(&seen, key))
			u64_map_put(&seen, key, *vec_push(&distinct, *each));
	}
	u64_map_free(&seen, NULL);
	return distinct;
}

static void find_conflicts(struct lister *lister, size_t index, statement_set hiders,
                           const touch_list *distinct)
{
	const struct study *study = lister->study;
	statement_set *conflicts = &lister->facts->statements.items[index].conflicts;
	size_t compared = 0;
	*conflicts = index && hiders >> index & 1 ? ~0U : 0;
	vec_each(own, &study->touches) {
		if (index ? index_of(lister, (*own)->site) != index
		          : !node_is_within((*own)->site, kid(study->loop, LOOP_STEP)))
			continue;
		*conflicts |= ++compared > MOST_COMPARED ? ~0U : is_within_reach(*own) ? hiders : 0;
		if (*conflicts == ~0U)
			return;
		vec_each(other, distinct)
			*conflicts |=
				may_conflict(study, *own, *other) ? statement_bit(lister, (*other)->site) : 0;
	}
}

static bool declares_oddly(const struct node *node, const void *test)
{
	return (node->kind == NODE_DECLARE && node_is_within(node, test)) ||
	       (node->variable && node->variable->is_binding);
}

static void list_parts(struct lister *lister, bool hoists)
{
	struct node *body = written_body(lister->study->loop);
	bool is_block = body->kind == NODE_BLOCK && opens_with(body, "{");
	lister->parts.count = 0;
	for (size_t at = 0; at < (is_block ? body->kids.count : 1); at++) {
		if (hoists)
			add_hoisted(lister->study, is_block ? kid(body, at) : body, &lister->parts);
		vec_push(&lister->parts, is_block ? kid(body, at) : body);
	}
	if (hoists && lister->parts.count >= MOST_STATEMENTS) {
		list_parts(lister, false);
		return;
	}
	for (size_t at = 0; at < lister->parts.count; at++)
		u64_map_put(&lister->indices, (uintptr_t)lister->parts.items[at],
		            ph_memdup(&(size_t){ index_of_part(lister, at) }, sizeof(size_t)));
}

void describe_pipeline(struct study *study, const struct loop_source *source, struct order_facts *facts)
{
	struct lister lister = { .study = study, .facts = facts };
	struct node *loop = study->loop;
	if (!is_in_fortran(loop))
		list_parts(&lister, true);
	add_header(&lister);
	statement_set hiders = 0;
	if (is_in_fortran(loop)
	            ? !add_fortran_statements(&lister)
	            : !lister.parts.count || node_find(loop, declares_oddly, kid(loop, LOOP_TEST)) ||
	                      !add_statements(&lister))
		facts->statements.count = 0;
	for (size_t at = 0; facts->statements.count && at < study->unfollowed.count; at++) {
		uint32_t trait = trait_of_unfollowed(study->unfollowed.items[at].at);
		size_t index = index_of(&lister, study->hiding_sites.items[at]);
		facts->statements.items[index].traits |= trait;
		hiders |= (statement_set)(trait == STATEMENT_HIDES) << index;
	}
	touch_list distinct = distinct_touches(&lister);
	for (size_t at = 0; at < facts->statements.count; at++)
		find_conflicts(&lister, at, hiders, &distinct);
	vec_free(&distinct);
	if (facts->statements.count) {
		describe_rows(&lister, source);
		describe_variables(&lister);
	}
	vec_free(&lister.parts);
	vec_free(&lister.variables);
	u64_map_free(&lister.callees, NULL);
	u64_map_free(&lister.indices, free);
}
