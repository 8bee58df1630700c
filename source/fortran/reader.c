// Finds a loop in its file, and what keeps `!$omp parallel do` from taking it.
#include "source/fortran/reader.h"

#include "source/fortran/study.h"

#define wording(scope, ...) arena_take_text(scope_arena(scope), ph_format(__VA_ARGS__))

/** If there is none, `*flaw_ret` may be set to the reason. */
static const struct statement *find_loop(const struct fortran_file *file, uint32_t line, uint32_t column,
                                         const char **flaw_ret)
{
	for (const struct scope *scope = file->scopes; scope; scope = scope->next) {
		if (scope->flaw && scope->first_line <= line &&
		    line <= vec_last(&scope->statements)->source->line)
			*flaw_ret = scope->flaw;
		vec_each(each, &scope->statements) {
			const struct statement *statement = *each;
			if (statement->kind == STATEMENT_ASSIGN && !statement->is_included &&
			    statement->source->line <= line && line <= statement->source->last_line)
				*flaw_ret = "it is an array expression, and no DO loop";
			if (statement->end && !statement->is_included && statement->source->line == line &&
			    (!column || statement->source->column == column))
				return scope->flaw ? NULL : statement;
		}
	}
	return NULL;
}

static const char *obstacle_in_place(const struct statement *loop)
{
	const struct scope *procedure = scope_procedure(loop->scope);
	const struct statement *previous = loop->index ? procedure->statements.items[loop->index - 1] : NULL;
	if (procedure->is_pure)
		return "its procedure is pure or elemental";
	if (loop->source->shares_line)
		return "it does not begin its line";
	if (loop->shares_end)
		return "it shares its last statement with the loop around it";
	if (procedure->file->has_thread_private)
		return "its file has THREADPRIVATE variables";
	for (const struct statement *outer = loop->loop; outer; outer = outer->loop)
		if (outer->is_concurrent)
			return "it is inside DO CONCURRENT";
	vec_each(each, &procedure->statements) {
		const struct statement *statement = *each;
		if (statement->kind == STATEMENT_DIRECTIVE && after_word(statement->source->text, "$omp") &&
		    !after_word(statement->source->text, "$ompend") &&
		    (statement_is_within(statement, loop) || statement == previous))
			return "it has an OpenMP directive already";
		for (const struct way *way = statement->ways;
		     way && statement != loop && !statement_is_within(statement, loop); way = way->next)
			if (statement_is_within(way->to, loop) ||
			    (way->to->source == loop->source && way->to->index < loop->index))
				return wording(procedure, "line %u jumps to a label of it",
				               statement->source->line);
	}
	return NULL;
}

/** Each thread may evaluate the bounds, and with its own copies. */
static const char *obstacle_in_bounds(const struct statement *loop, const struct loop_source *source)
{
	struct study header = { .procedure = scope_procedure(loop->scope), .loop = loop, .site = loop };
	each_item(bound, loop->values)
		touch_values(&header, bound);
	const char *obstacle =
		header.hides_writes ? "its bounds call a function that may change something" : NULL;
	vec_each(touch, &header.touches)
		vec_each(written, &source->written)
			if ((*touch)->is_write || strcmp(written->name, (*touch)->variable->name) == 0)
				obstacle = wording(loop->scope, "it changes %s, which its bounds use",
				                   (*touch)->variable->name);
	study_free(&header);
	return obstacle;
}

static const char *obstacle_in_counter(const struct study *study, const struct entity *counter)
{
	if (entity_type(counter).class != CLASS_INTEGER ||
	    counter->traits & (TRAIT_POINTER | TRAIT_UNSEEN | TRAIT_ENTANGLED))
		return wording(counter->scope, "its counter %s is not known to be a plain integer",
		               counter->name);
	bool is_reached = study->calls_unseen && is_exposed(study, counter);
	vec_each(touch, &study->touches)
		is_reached |=
			(*touch)->variable == counter
				? (*touch)->is_in_callee
				: may_share_storage(*touch,
		                                    &(struct touch){ .variable = (struct entity *)counter });
	return is_reached ? wording(counter->scope,
	                            "something that it calls may use %s, and would not see a thread's copy",
	                            counter->name)
	                  : NULL;
}

static const char *obstacle_in_body(const struct study *study, const struct loop_source *source)
{
	vec_each(each, &study->touches) {
		const struct touch *touch = *each;
		if (touch->is_write && touch->site->moves_storage && touch->designator &&
		    !memchr(touch->designator->text, '%', touch->designator->length) &&
		    touch->variable->traits & (TRAIT_POINTER | TRAIT_ALLOCATABLE) &&
		    !is_iterations_own(study, touch->variable))
			return wording(study->procedure,
			               "line %u allocates or repoints %s, which all threads would share",
			               touch->site->source->line, touch->variable->name);
	}
	vec_each(written, &source->written)
		if (written->form == WRITTEN_SCALAR && written->role == ROLE_OBSCURE && written->is_reachable)
			return wording(study->procedure,
			               "a procedure or pointer may use %s, and would not see a thread's copy",
			               written->name);
	return NULL;
}

static void describe_loop(struct study *study, struct loop_source *ret)
{
	const struct statement *loop = study->loop, *leaver = loop_leaver(loop);
	const struct entity *counter = loop->targets ? scope_find(loop->scope, loop->targets->name) : NULL;
	if (counter)
		vec_push(&ret->written,
		         (struct written){ .name = loop->targets->name,
		                           .role = ROLE_COUNTER,
		                           .write_lines = loop_line_bit(loop->source->line),
		                           .write_line = loop->source->line,
		                           .read_line = loop->source->line,
		                           .read_later = flow_is_read_later(loop, counter, true),
		                           .size = entity_size(counter) });
	study_describe(study, ret);
	ret->offset = loop->source->offset;
	ret->is_counted = counter;
	ret->leaving_line = leaver ? leaver->source->line : 0;
	if (!counter)
		ret->obstacle = loop->values ? "it is a DO WHILE loop" : "it is a DO loop with no count";
	else if (leaver)
		ret->obstacle = wording(loop->scope, "line %u leaves it", ret->leaving_line);
	else
		ret->obstacle = obstacle_in_place(loop) ?: obstacle_in_counter(study, counter) ?: obstacle_in_bounds(loop, ret) ?: obstacle_in_body(study, ret);
}

static const char *why_unread(const struct study *study)
{
	const struct statement *loop = study->loop,
			       *statement = loop->kind == STATEMENT_DO ? study->unread : loop;
	if (statement && statement->is_concurrent)
		return wording(loop->scope, "line %u is DO CONCURRENT", statement->source->line);
	if (statement)
		return wording(loop->scope,
		               statement->kind == STATEMENT_DIRECTIVE
		                       ? "line %u is compiled only under some options"
		                       : "line %u was not understood",
		               statement->source->line);
	vec_each(touch, &study->touches)
		if ((*touch)->variable->traits & TRAIT_MACRO)
			return wording(loop->scope, "line %u uses the macro %s", (*touch)->site->source->line,
			               (*touch)->variable->name);
	return NULL;
}

void fortran_read_loop(struct fortran_library *library, const char *path, uint32_t line, uint32_t column,
                       struct loop_source *ret)
{
	const struct fortran_file *file = library_file(library, path);
	const char *flaw = "no DO statement is at its place";
	const struct statement *loop = file->failure ? NULL : find_loop(file, line, column, &flaw);
	*ret = (struct loop_source){ .digest = file->digest, .unread = loop ? NULL : file->failure ?: flaw };
	if (!loop)
		return;
	struct study study = { .procedure = scope_procedure(loop->scope), .loop = loop };
	study_collect(&study);
	ret->unread = why_unread(&study);
	if (!ret->unread)
		describe_loop(&study, ret);
	study_free(&study);
}
