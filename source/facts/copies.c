// Storage of which each thread can have a copy, though no plain clause gives it one.
#include "source/facts/copies.h"

#include "core/text.h"
#include "source/ir/flow.h"

enum { MOST_COMPARED_TOUCHES = 100 };

/** A variable that rows begin with, and the touches of the storage that is to be copied. */
struct subject {
	struct study *study;
	struct variable *variable;
	touch_list reads, writes;
	struct copy_facts copy;
	bool is_emptied; // a container, by each iteration before any other use
};

static bool is_copied_by_bytes(struct type type)
{
	while (type.class == TYPE_ARRAY)
		type = type_target(&type);
	return !type.is_volatile &&
	       (type_is_arithmetic(&type) || type.class == TYPE_ENUM || type.class == TYPE_POINTER ||
	        type.class == TYPE_PLAIN || type_details(&type)->is_complex);
}

// A hash table is not among these, since its order depends on what it held before.
static bool is_emptied_first(const struct study *study, const struct variable *container)
{
	const struct node *loop = study->loop;
	if (!is_listed(type_library_name(&container->type),
	               " vector basic_string deque list set map multiset multimap ") ||
	    text_has_word(file_text(loop->span.file), "capacity"))
		return false;
	struct flow_query query = { .after = loop->top, .loop = loop };
	vec_each(use, &container->uses) {
		struct node *call = node_use(*use) == USE_ADDRESS ? (*use)->parent->parent : NULL;
		if (call && call->kind == NODE_CALL && call->op == CALL_CONTAINER &&
		    kid(call, 0) == (*use)->parent && is_listed(call->name, " clear assign "))
			vec_push(&query.barriers, call);
		else
			vec_push(&query.goals, *use);
	}
	vec_push(&query.goals, loop->bottom);
	return !flow_reaches(&query);
}

static bool find_form(struct subject *subject)
{
	const struct type *type = &subject->variable->type;
	subject->is_emptied = is_emptied_first(subject->study, subject->variable);
	if (subject->is_emptied || strcmp(type_library_name(type), "vector") == 0) {
		subject->copy.form = COPY_CONTAINER;
		return subject->is_emptied || is_copied_by_bytes(type_details(type)->argument);
	}
	subject->copy.form = type->class == TYPE_POINTER ? COPY_BLOCK : COPY_VARIABLE;
	return is_copied_by_bytes(type->class == TYPE_POINTER ? type_target(type) : *type) &&
	       !type_details(type)->is_iterator;
}

// False if the loop changes the pointer, or writes behind another that the storage holds.
static bool gather_touches(struct subject *subject)
{
	unsigned depth = subject->copy.form == COPY_BLOCK;
	vec_each(each, &touches_of(subject->study, subject->variable)->all) {
		struct touch *touch = *each;
		if (path_depth(&touch->path) == depth)
			vec_push(touch->is_write ? &subject->writes : &subject->reads, touch);
		else if (touch->is_write)
			return false;
	}
	return subject->writes.count;
}

static bool is_named_by_callee(const struct subject *subject)
{
	const struct study *study = subject->study;
	const struct variable *variable = subject->variable;
	bool is_elsewhere = variable->is_external;
	vec_each(touch, &touches_of(study, variable)->all)
		if ((*touch)->path.mention.frame != &study->own ||
		    !span_holds(&study->loop->span, &(*touch)->path.mention.node->span))
			return true;
	vec_each(mention, &variable->mentions)
		is_elsewhere |= !span_holds(&study->loop->function->span, mention);
	return is_elsewhere && hides_own_code(study);
}

// By its plain name, in a clause before the loop.
static bool can_be_named(const struct subject *subject)
{
	const struct variable *variable = subject->variable;
	const struct node *loop = subject->study->loop;
	vec_each(other, &loop->function->unit->variables)
		if (*other != variable && (!(*other)->owner || (*other)->owner == loop->function) &&
		    strcmp((*other)->name, variable->name) == 0 && (!variable->owner || (*other)->owner))
			return false;
	if (variable->owner)
		return variable->owner == loop->function && !node_is_within(variable->declaration, loop);
	struct span before = { .file = loop->span.file, .end = loop->span.begin };
	vec_each(use, &variable->uses)
		if (span_holds(&loop->span, &(*use)->span))
			return !strstr(node_spelling(*use), "::");
	return span_holds(&before, &variable->span) && !loop->function->has_self &&
	       !text_has_word(span_text(&(struct span){ .file = before.file, .end = variable->span.begin }),
	                      "namespace") == !text_has_word(span_text(&before), "namespace");
}

static bool is_set_first(struct subject *subject)
{
	struct study *study = subject->study;
	bool is = subject->reads.count + subject->writes.count <= MOST_COMPARED_TOUCHES &&
	          !study->unfollowed.count && !touches_of(study, NULL)->all.count;
	vec_each(read, &subject->reads)
		is = is && !(*read)->path.is_blurred && read_is_covered(study, &subject->writes, *read);
	return is;
}

static bool is_only_folded(const struct subject *subject)
{
	enum reduction fold = subject->writes.items[0]->fold;
	struct type element = type_target(&subject->variable->type);
	bool is = subject->copy.form == COPY_BLOCK && type_is_arithmetic(&element) &&
	          (fold == REDUCTION_SUM || fold == REDUCTION_OR || fold == REDUCTION_XOR) &&
	          !touches_of(subject->study, NULL)->all.count;
	vec_each(touch, &touches_of(subject->study, subject->variable)->all)
		is &= !path_depth(&(*touch)->path) || ((*touch)->fold == fold && !(*touch)->path.is_blurred);
	return is;
}

// Also says whether what the loop leaves may be read.
static bool is_only_way(struct subject *subject, bool *is_read_later)
{
	struct variable *variable = subject->variable;
	struct block block = { .bytes = variable->type.size };
	if (subject->copy.form == COPY_BLOCK) {
		const char *type = variable->type_spelling ?: "", *star = strrchr(type, '*');
		if ((star && starts_with(star, "*const")) ||
		    !find_block(subject->study, variable, is_only_folded(subject), &block))
			return false;
	} else {
		enum lending lending = lending_of(subject->study, variable, false, NULL);
		if (lending == LENDING_LOST)
			return false;
		block.is_read_later = lending || storage_is_read_after(variable, false, subject->study->loop);
	}
	subject->copy.size = block.size;
	subject->copy.bytes = subject->copy.form == COPY_CONTAINER ? 0 : block.bytes;
	subject->copy.flags |= hazard_if(block.may_be_null, COPY_MAY_BE_NULL);
	*is_read_later = block.is_read_later;
	return true;
}

static bool find_copy(struct subject *subject)
{
	const struct variable *variable = subject->variable;
	struct copy_facts *copy = &subject->copy;
	bool is_read_later;
	if (variable->is_shared || variable->is_reference || variable->is_member ||
	    variable->is_thread_local || variable->is_synthetic || variable->is_unassignable ||
	    variable == subject->study->loop->function->self || !find_form(subject) ||
	    !gather_touches(subject) || !is_only_way(subject, &is_read_later))
		return false;
	if (is_named_by_callee(subject) ? !make_thread_private(subject->study->loop, subject->variable, copy)
	                                : copy->form == COPY_VARIABLE)
		return false;
	if (is_only_folded(subject))
		copy->flags |= COPY_IS_FOLDED;
	else if (subject->is_emptied)
		copy->flags |= hazard_if(is_read_later, COPY_IS_KEPT) | COPY_IS_SET_FIRST;
	else if (is_read_later && !writes_repeat(subject->study, &subject->writes))
		return false;
	else
		copy->flags |= hazard_if(is_read_later, COPY_IS_KEPT) |
		               hazard_if(is_set_first(subject), COPY_IS_SET_FIRST);
	return can_be_named(subject) ||
	       (copy->form == COPY_VARIABLE && copy->flags == (COPY_IS_THREAD_PRIVATE | COPY_IS_SET_FIRST));
}

static bool find_fortran_copy(struct subject *subject)
{
	subject->copy.form = COPY_VARIABLE;
	if (!gather_touches(subject) || subject->writes.items[0]->fold ||
	    !make_fortran_thread_private(subject->study, subject->variable, &subject->copy) ||
	    !writes_repeat(subject->study, &subject->writes))
		return false;
	subject->copy.flags |= hazard_if(is_set_first(subject), COPY_IS_SET_FIRST);
	return true;
}

static const struct node *member_of_self(const struct study *study, const struct path *path)
{
	bool is = path_variable(path) && path_variable(path) == study->loop->function->self &&
	          path->count >= 2 && path->steps[1].kind == STEP_FIELD;
	return is ? path->steps[1].member : NULL;
}

// A clause can name a member of the loop's own object, and then covers the mentions that lack `this`.
static bool find_member_copy(struct subject *subject, const struct touch *write,
                             const struct written *written)
{
	struct study *study = subject->study;
	const struct node *member = member_of_self(study, &write->path);
	if (!member || !member->value || strcmp(type_library_name(&member->type), "vector") != 0 ||
	    !is_copied_by_bytes(type_details(&member->type)->argument) || written->alias ||
	    written->reduction || study->unfollowed.count || study->loop->function->is_lambda ||
	    strcmp(written->name, member->name) != 0)
		return false;
	vec_each(each, &touches_of(study, subject->variable)->all) {
		struct touch *touch = *each;
		const struct node *mention = member_of_self(study, &touch->path);
		if (mention ? mention->value != member->value : !paths_may_meet(&touch->path, &write->path))
			continue;
		if (!mention || mention->function != study->loop->function ||
		    !span_holds(&study->loop->span, &mention->span) ||
		    strcmp(node_spelling(mention), member->name) != 0 || path_depth(&touch->path) > 1 ||
		    (touch->is_write && touch->row != write->row))
			return false;
		vec_push(touch->is_write ? &subject->writes : &subject->reads, touch);
	}
	subject->copy = (struct copy_facts){ .name = member->name,
		                             .form = COPY_CONTAINER,
		                             .flags = COPY_IS_KEPT |
		                                      hazard_if(is_set_first(subject), COPY_IS_SET_FIRST) };
	return writes_repeat(study, &subject->writes);
}

// A write that only sets again what its iteration has set cannot start a flow, whether or not a run took it.
static void mark_rewrites(struct subject *subject, struct loop_source *source, uint32_t row)
{
	vec_each(site, &source->sites) {
		bool is_rewrite = site->row == row, has_write = false;
		vec_each(each, &subject->writes) {
			const struct touch *write = *each;
			uint32_t line = write->at.node->span.line;
			if (!is_rewrite || write->row != row || line < site->first_line ||
			    line > site->last_line)
				continue;
			has_write = true;
			is_rewrite = write->context->is_guarded && !write->path.is_blurred &&
			             read_is_covered(subject->study, &subject->writes, write);
		}
		site->is_rewrite |= is_rewrite && has_write;
	}
}

static void mark_rows(struct subject *subject, struct loop_source *source)
{
	vec_each(write, &subject->writes) {
		struct written *written = (*write)->row ? &source->written.items[(*write)->row - 1] : NULL;
		if (!written || written->has_copy)
			continue;
		written->has_copy = true;
		written->is_set_first = subject->copy.flags & COPY_IS_SET_FIRST;
		mark_rewrites(subject, source, (*write)->row);
		if (!subject->is_emptied)
			continue;
		written->is_emptied = true;
		written->is_declared = false; // the elements are on the heap
		written->role = ROLE_PRIVATE;
		written->reduction = REDUCTION_NONE;
	}
}

static bool may_need_copy(const struct written *written, const struct variable *variable)
{
	if (variable->type.class == TYPE_CLASS && written->role == ROLE_CARRIED)
		return true;
	return written->role != ROLE_DISJOINT && written->role != ROLE_CARRIED &&
	       written->role >= ROLE_PRIVATE && (written->form == WRITTEN_INDIRECT || written->is_bypassed);
}

// A local array, or a static one that only the loop names, needs no more than a clause.
static void note_whole_ending(struct study *study, struct written *written, const struct variable *variable)
{
	if (written->form == WRITTEN_ARRAY && written->read_later && !written->ends_whole &&
	    written->role >= ROLE_REUSED)
		written->ends_whole = writes_repeat(study, &touches_of(study, variable)->writes);
}

// Code of another unit gets its address, but only for the time of a call.
static void note_lending(const struct study *study, struct written *written, const struct variable *variable)
{
	bool is_own = (written->is_bypassed || (written->read_later && written->role == ROLE_OBSCURE &&
	                                        written->form == WRITTEN_ARRAY)) &&
	              !variable->is_static && variable->owner == study->loop->function;
	vec_each(use, &variable->uses)
		is_own = is_own && (*use)->function == variable->owner;
	if (!is_own || lending_of(study, variable, false, NULL) != LENDING_NONE)
		return;
	written->is_bypassed = false;
	if (written->role == ROLE_OBSCURE && variable->declaration)
		written->read_later &= storage_is_read_after(variable, false, study->loop);
}

static const char *statics_of(const struct study *study)
{
	const char *names = " ";
	vec_each(touch, &study->touches) {
		const struct variable *variable = path_variable(&(*touch)->path);
		if (variable && variable->is_static && *touch == touches_of(study, variable)->all.items[0])
			names = variable->overlay
			                ? keep_format("%s%s /%s/ ", names, variable->name, variable->overlay)
			                : keep_format("%s%s ", names, variable->name);
	}
	return names;
}

static void describe_member_copies(struct study *study, struct loop_source *source, struct edit_facts *facts)
{
	struct variable *self = study->loop->function->self;
	if (!self || is_in_template(study->loop->function))
		return;
	struct u64_map seen = { 0 }; // rows
	vec_each(write, &touches_of(study, self)->writes) {
		struct written *written = (*write)->row ? &source->written.items[(*write)->row - 1] : NULL;
		struct subject subject = { .study = study, .variable = self };
		if (!written || u64_map_get(&seen, (*write)->row))
			continue;
		u64_map_put(&seen, (*write)->row, written);
		if (may_need_copy(written, self) && find_member_copy(&subject, *write, written)) {
			written->variable = written->name;
			vec_push(&facts->copies, subject.copy);
			mark_rows(&subject, source);
		}
		vec_free(&subject.reads);
		vec_free(&subject.writes);
	}
	u64_map_free(&seen, NULL);
}

void describe_copies(struct study *study, struct loop_source *source, struct edit_facts *facts)
{
	struct u64_map seen = { 0 };
	facts->texts[TEXT_STATICS] = hides_own_code(study) ? NULL : statics_of(study);
	vec_each(write, &study->writes) {
		struct subject subject = { .study = study, .variable = path_variable(&(*write)->path) };
		struct written *written = (*write)->row ? &source->written.items[(*write)->row - 1] : NULL;
		if (!subject.variable || !written || u64_map_get(&seen, (uintptr_t)subject.variable))
			continue;
		u64_map_put(&seen, (uintptr_t)subject.variable, written);
		if (!is_in_fortran(study->loop))
			note_lending(study, written, subject.variable);
		note_whole_ending(study, written, subject.variable);
		subject.copy.name = subject.variable->name;
		if (may_need_copy(written, subject.variable) && !is_in_template(study->loop->function) &&
		    (is_in_fortran(study->loop) ? find_fortran_copy : find_copy)(&subject)) {
			vec_push(&facts->copies, subject.copy);
			mark_rows(&subject, source);
		}
		vec_free(&subject.reads);
		vec_free(&subject.writes);
	}
	u64_map_free(&seen, NULL);
	describe_member_copies(study, source, facts);
}
