// Whether a static variable can be threadprivate, and where that directive goes.
#include <ctype.h>

#include "source/c_lexer.h"
#include "source/facts/copies.h"

enum { LARGEST_THREAD_PRIVATE = 1 << 18 }; // it comes out of a thread's stack

// The line that ends its declaration must end with a declaration, and none of it may use the variable.
static bool place_directive(const struct variable *variable, struct copy_facts *copy, bool has_late_value)
{
	struct text text = file_text(variable->span.file);
	struct c_lexer lexer =
		c_lexer_open(text.bytes + variable->span.begin, text.size - variable->span.begin);
	struct c_token token;
	int depth = 0, least = 0;
	char last = 0;
	bool is_sole = true, is_named = c_lexer_next(&lexer, &token) && c_token_is(&token, variable->name);
	while (is_named && c_lexer_next(&lexer, &token) &&
	       (token.kind != '\n' || last != ';' || depth > least)) {
		depth += !!strchr("([{", token.kind) - !!strchr(")]}", token.kind);
		least = ph_min(least, depth);
		if (token.kind == '#' || (token.kind == '}' && depth == least && last == ';') ||
		    c_token_is(&token, variable->name))
			return false;
		is_sole &= depth > least || (token.kind != ',' && last != ';');
		if (has_late_value && token.kind == '=' && !copy->initialiser)
			copy->initialiser = token.text - text.bytes;
		last = token.kind == '\n' ? last : token.kind;
	}
	copy->declaration_end = token.text + 1 - text.bytes;
	return is_named && token.kind == '\n' &&
	       (!has_late_value || (is_sole && copy->initialiser && !variable->owner));
}

static bool is_worked_out(const struct node *node, const void *unused)
{
	(void)unused;
	return node->kind == NODE_CALL || (node_is_object(node) && node_use(node) == USE_READ);
}

// Threads that the program starts itself would each get an instance too.
static bool may_have_threads(const struct file *file)
{
	static const char *const words[] = { "pthread_create", "thrd_create", "thread",
		                             "jthread",        "async",       "omp" };
	struct c_lexer lexer = c_lexer_open(file->text.bytes, file->text.size);
	for (struct c_token token; c_lexer_next(&lexer, &token);)
		for (size_t at = 0; token.kind == TOKEN_WORD && at < ARRAY_LENGTH(words); at++)
			if (c_token_is(&token, words[at]))
				return true;
	return false;
}

bool make_thread_private(const struct node *loop, struct variable *variable, struct copy_facts *copy)
{
	struct unit *unit = loop->function->unit;
	struct node *value = variable->is_static ? variable_first_value(unit, variable) : NULL;
	copy->flags |= COPY_IS_THREAD_PRIVATE;
	for (size_t at = 0; at < variable->uses.count; at++) // a recursion may become tasks, on any thread
		if ((!at || variable->uses.items[at]->function != variable->uses.items[at - 1]->function) &&
		    runs_in_recursion(variable->uses.items[at]->function))
			return false;
	vec_each(mention, &variable->mentions)
		if (mention->file != variable->span.file || mention->begin < variable->span.begin)
			return false;
	return variable->is_static && copy->form != COPY_CONTAINER && variable->type.size &&
	       variable->type.size <= LARGEST_THREAD_PRIVATE && variable->span.file == loop->span.file &&
	       !loop->function->is_in_header && (!variable->is_external || unit->is_whole_program) &&
	       !may_have_threads(loop->span.file) &&
	       place_directive(variable, copy, value && node_find(value, is_worked_out, NULL));
}

static bool code_has_word(struct text text, const char *word)
{
	char *lower = ph_format("%.*s", (int)text.size, text.bytes);
	bool is_comment = false, has_quote = false; // of the line so far
	for (char *at = lower; *at; at++) {
		has_quote = *at != '\n' && (has_quote || strchr("'\"", *at));
		is_comment = *at != '\n' && (is_comment || (*at == '!' && !has_quote));
		*at = (char)(is_comment ? ' ' : tolower((unsigned char)*at));
	}
	bool has = text_has_word((struct text){ lower, strlen(lower) }, word);
	free(lower);
	return has;
}

// A block becomes threadprivate as a whole, so the loop must not share another of its members.
static bool shares_its_block(const struct study *study, const struct variable *variable)
{
	vec_each(touch, &study->touches) {
		const struct variable *other = path_variable(&(*touch)->path);
		if (other && other->overlay && strcmp(other->overlay, variable->overlay) == 0 &&
		    (other->layout != variable->layout || !touches_of(study, other)->writes.count))
			return true;
	}
	return false;
}

// So that it can tell which iteration is the last.
static bool goes_up_by_one(const struct study *study)
{
	const struct header *header = &study->header;
	return header->counter && !header->counts_down && node_is_integer(header->step.amount, 1);
}

bool make_fortran_thread_private(const struct study *study, const struct variable *variable,
                                 struct copy_facts *copy)
{
	const struct function *function = study->loop->function;
	bool is_named = false, is_renamed = false;
	vec_each(touch, &touches_of(study, variable)->all) {
		const struct node *mention = (*touch)->path.mention.node;
		is_named |= mention->function == function;
		is_renamed |= mention->name && strcmp(mention->name, variable->name) != 0;
	}
	vec_each(member, &function->commons)
		is_named |= *member == variable;
	bool is_in_block = variable->overlay && isalpha((unsigned char)*variable->overlay),
	     is_inherited = variable->module && strcmp(variable->module, function->module ?: "") == 0;
	if (variable->overlay
	            ? !is_in_block || !is_named || variable->module || shares_its_block(study, variable)
	            : !variable->module || !*variable->module)
		return false;
	if (!is_named && (code_has_word(span_text(&function->span), variable->name) ||
	                  (variable->is_private && !is_inherited)))
		return false;
	copy->home = is_in_block ? keep_format("/%s/", variable->overlay) : variable->module;
	copy->type = fortran_declaration(variable);
	copy->bytes = variable->type.size;
	copy->flags |= COPY_IS_FORTRAN | COPY_IS_THREAD_PRIVATE | COPY_IS_KEPT |
	               hazard_if(!is_named && !is_inherited, COPY_NEEDS_USE);
	return copy->type && !is_renamed && variable->aliasing == ALIASING_NEVER && goes_up_by_one(study) &&
	       !hides_own_code(study) &&
	       (variable->is_allocatable ||
	        (variable->type.size && variable->type.size <= LARGEST_THREAD_PRIVATE));
}
