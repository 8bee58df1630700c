// Why `omp parallel for` would not compile before a loop, or would change what it does.
#include <ctype.h>

#include "source/facts/folds.h"
#include "source/facts/study.h"

static struct node *label_of(const struct node *jump)
{
	vec_each(label, &jump->function->labels)
		if (jump->name && strcmp(jump->name, (*label)->name) == 0)
			return *label;
	return NULL;
}

static bool is_tried(const struct node *node, const struct node *limit)
{
	for (; node != limit && node->parent; node = node->parent)
		if (node->parent->kind == NODE_TRY && kid(node->parent, 0) == node)
			return true;
	return false;
}

bool leaves_loop(const struct node *node, const void *loop)
{
	switch (node->kind) {
	case NODE_BREAK:
		return jump_owner(node) == loop;
	case NODE_GOTO:
		return !node_is_within(label_of(node), loop);
	case NODE_THROW:
		return !is_tried(node, loop);
	default:
		return node->kind == NODE_RETURN;
	}
}

static bool enters(const struct node *node, const void *loop)
{
	if (node->kind == NODE_GOTO)
		return !node_is_within(node, loop) && node_is_within(label_of(node), loop);
	if (node->kind != NODE_CASE || !node_is_within(node, loop))
		return false;
	while (node && node->kind != NODE_SWITCH)
		node = node->parent;
	return !node_is_within(node, loop);
}

static bool is_label(const struct node *node, const void *unused)
{
	(void)unused;
	return node->kind == NODE_LABEL;
}

// Such a function seldom writes all that it may, and the row needs the run to show that it did not.
static bool is_left_to_run(const struct touch *write)
{
	const struct node *call = write->at.node->parent;
	return write->is_by_argument && path_depth(&write->path) && call->kind == NODE_CALL &&
	       call->op == CALL_UNKNOWN && !call->calls_library && !call->function->unit->is_fortran;
}

static bool is_changed(struct study *study, const struct touch *read)
{
	vec_each(write, &study->writes)
		if (paths_may_meet(&(*write)->path, &read->path) && !is_left_to_run(*write) &&
		    overlap_of(study, *write, read).kind != OVERLAP_NONE)
			return true;
	return false;
}

static bool may_vary(struct study *study, struct node *part)
{
	vec_each(touch, &study->touches)
		if (node_is_within((*touch)->site, part) &&
		    ((*touch)->is_write || (*touch)->type.is_volatile || is_changed(study, *touch)))
			return true;
	vec_each(call, &study->hiding_sites)
		if (node_is_within(*call, part))
			return true;
	return false;
}

static bool is_written_object(const struct node *node, const void *context)
{
	struct study *study = (struct study *)context;
	if (!node_is_object(node) || node_use(node) != USE_READ)
		return false;
	struct path path = path_of_object(study, (struct expression){ (struct node *)node, &study->own });
	return path_is_written(study, &path);
}

const char *why_start_varies(struct study *study, struct node *start)
{
	const struct node *changed = node_find(start, is_written_object, study);
	if (changed)
		return keep_format("its counter starts from %s, which it changes", node_spelling(changed));
	return has_effects(start) && study->loop->op == LOOP_FOR
	               ? "working out its counter's start has side effects"
	               : NULL;
}

// Each thread may work out the start for itself, when others are under way.
const char *start_obstacle(struct study *study)
{
	return study->header.start ? why_start_varies(study, study->header.start) : NULL;
}

static bool starts_after(const struct node *node, const void *offset)
{
	return node->span.begin >= *(const size_t *)offset;
}

static const char *pragma_obstacle(const struct node *loop)
{
	struct function *function = loop->function;
	struct text text = span_text(&function->span), line;
	if (!function->has_pragmas)
		function->has_pragmas = text_has_word(text, "pragma") ? ANSWER_YES : ANSWER_NO;
	for (size_t at = 0; function->has_pragmas == ANSWER_YES && text_next_directive(text, &at, &line);) {
		size_t after = function->span.begin + at;
		if (!text_take(&line, "pragma") || after > loop->span.end)
			continue;
		const struct node *subject = node_find(function->body, starts_after, &after);
		bool is_openmp = text_take(&line, "omp");
		if (is_openmp && after > loop->span.begin && !text_take(&line, "simd"))
			return "it holds an OpenMP pragma already";
		if (is_openmp && subject && node_is_within(loop, subject))
			return subject == loop ? OBSTACLE_HAS_OPENMP : "it is inside an OpenMP construct";
		// gcc and clang pass over Intel's ivdep, vector and novector.
		bool is_for_loop = text_has_word(line, "unroll") || text_has_word(line, "nounroll") ||
		                   text_has_word(line, "loop") ||
		                   (text_has_word(line, "GCC") &&
		                    (text_has_word(line, "ivdep") || text_has_word(line, "novector")));
		if (is_for_loop && subject && subject->span.begin == loop->span.begin)
			return "it has another pragma, which must stand right before it";
	}
	return NULL;
}

// A statement follows one of a few things. Anything else is an attribute, a _Pragma or a macro.
static bool follows_unknown_text(const struct node *loop)
{
	const struct node *parent = loop->parent;
	if (parent->kind != NODE_BLOCK)
		return false;
	if (parent->kids.count == 1 && parent->span.end == loop->span.end &&
	    parent->span.begin < loop->span.begin)
		return true;
	struct span gap = { .file = loop->span.file, .begin = parent->span.begin, .end = loop->span.begin };
	for (size_t at = 0; kid(parent, at) != loop; at++)
		gap.begin = kid(parent, at)->span.end;
	return text_has_word(span_text(&gap), "_Pragma");
}

static bool is_constexpr(const struct function *function)
{
	struct span head = function->span;
	head.end = function->body->span.begin;
	struct text text = span_text(&head);
	return text_has_word(text, "constexpr") || text_has_word(text, "consteval");
}

/** A header that is used as a template, with other macros in each unit that includes it. */
static bool takes_macro_of_its_unit(const struct function *function)
{
	const struct unit *unit = function->unit;
	const struct file *main = unit->own_files.count ? unit->own_files.items[0].file : NULL;
	if (unit->is_whole_program || main == function->span.file)
		return false;
	struct text line;
	for (size_t at = 0; text_next_directive(file_text(main), &at, &line);) {
		size_t length = 0;
		for (bool defines = text_take(&line, "define");
		     defines && length < line.size &&
		     (isalnum((unsigned char)line.bytes[length]) || line.bytes[length] == '_');)
			length++;
		if (length &&
		    text_has_word(span_text(&function->span), keep_format("%.*s", (int)length, line.bytes)))
			return true;
	}
	return false;
}

static const char *place_obstacle(const struct node *loop)
{
	if (loop->function->unit->is_fortran) // these are in its `flaw`
		return NULL;
	if (loop->is_from_macro)
		return "it is made by a macro, or is in a macro's argument";
	if (takes_macro_of_its_unit(loop->function))
		return "its header takes a macro from the including file, and another unit may give it "
		       "another";
	if (is_constexpr(loop->function))
		return "it is in a constexpr function";
	const char *obstacle = pragma_obstacle(loop);
	return obstacle || !follows_unknown_text(loop) ? obstacle : "it has an attribute or another pragma";
}

static const char *body_obstacle(const struct study *study)
{
	struct node *loop = study->loop;
	const struct node *entry =
		node_find(node_find(loop, is_label, NULL) ? loop->function->body : loop, enters, loop);
	if (entry)
		return keep_format("the jump at line %u enters it", entry->span.line);
	vec_each(touch, &study->touches) {
		const struct variable *variable = path_variable(&(*touch)->path);
		if (variable && variable->is_thread_local)
			return keep_format("it uses the thread-local variable %s", variable->name);
	}
	return study->flaw;
}

const char *obstacle_to_threads(const struct study *study)
{
	return place_obstacle(study->loop) ?: body_obstacle(study);
}

static const char *jump_name(const struct node *jump)
{
	if (jump->spelling.bytes)
		return node_spelling(jump);
	return jump->kind == NODE_BREAK   ? "break"
	       : jump->kind == NODE_GOTO  ? "goto"
	       : jump->kind == NODE_THROW ? "throw"
	                                  : "return";
}

void describe_obstacles(struct study *study, struct loop_source *source)
{
	struct node *loop = study->loop, *exit = node_find(loop, leaves_loop, loop);
	const struct header *header = &study->header;
	source->leaving_line = exit ? exit->span.line : 0;
	source->is_counted = header->counter && !loop->is_sequential && !may_vary(study, header->bound) &&
	                     !may_vary(study, header->step.amount);
	const char *const obstacles[] = {
		header->flaw,
		loop->flaw,
		source->is_counted ? NULL : "its bound or step may change while it runs",
		exit ? keep_format("the %s at line %u leaves it", jump_name(exit), exit->span.line) : NULL,
		obstacle_to_threads(study),
		start_obstacle(study),
	};
	for (size_t at = 0; !source->obstacle && at < ARRAY_LENGTH(obstacles); at++)
		source->obstacle = obstacles[at];
}
