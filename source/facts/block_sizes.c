// The size of a block in the words of its allocation or declaration, if those mean the same before a loop.
#include "core/text.h"
#include "source/c_lexer.h"
#include "source/facts/copies.h"
#include "source/ir/flow.h"

static const char keywords[] =
	" sizeof char short int long float double signed unsigned bool struct const size_t std ";

/** Where a size is written, and where it is wanted. */
struct move {
	const struct node *loop;
	struct node *call;               // or NULL for a declaration
	const struct function *function; // or NULL
	struct span span;
	const struct variable *pointer; // or NULL
	bool is_direct;                 // the block gets to the loop within one call of the function
};

static struct text text_between(const struct file *file, size_t begin, size_t end)
{
	return span_text(&(struct span){ .file = file, .begin = begin, .end = end });
}

static struct c_lexer lexer_at(const struct span *span)
{
	struct text rest = text_between(span->file, span->begin, file_text(span->file).size);
	return c_lexer_open(rest.bytes, rest.size);
}

/** Up to the bracket that closes one that has been read, or a comma in it; on one line. NULL if it is unsure.
 */
static const char *take_operand(struct c_lexer *lexer)
{
	const char *text = "", *last = NULL;
	int depth = 0;
	for (struct c_token token; c_lexer_next(lexer, &token) && !strchr("#\\{;s", token.kind);) {
		depth += (token.kind == '(' || token.kind == '[') - (token.kind == ')' || token.kind == ']');
		if (depth < 0 || (!depth && token.kind == ','))
			return *text ? text : NULL;
		if (token.kind == '\n')
			continue;
		text = keep_format("%s%s%.*s", text, last && last < token.text ? " " : "", (int)token.length,
		                   token.text);
		last = token.text + token.length;
	}
	return NULL;
}

// Within one call of the function that allocates.
static bool may_come_between(const struct move *move, struct node *change)
{
	if (!move->call || change->function != move->function)
		return true;
	if (!flow_leads(NULL, move->call, change, NULL))
		return false;
	return move->loop->function != move->function ||
	       flow_leads(NULL, change, move->loop->top, move->call);
}

static bool keeps_its_value(const struct move *move, const struct variable *variable)
{
	bool is_constant = starts_with(variable->type_spelling ?: "", "const ");
	if (variable->type.is_volatile || variable->is_reference || variable->is_thread_local)
		return false;
	if (!is_constant && (variable_escapes(variable) ||
	                     (variable->is_external && !move->loop->function->unit->is_whole_program)))
		return false;
	bool is_in_main = move->function && strcmp(move->function->name, "main") == 0;
	bool is_one_call = is_in_main || (move->is_direct && !variable->is_static);
	if (!variable->is_static && move->call &&
	    (!is_one_call || (variable->declaration && may_come_between(move, variable->declaration))))
		return false;
	vec_each(use, &variable->uses)
		if (use_may_change(*use) && (!is_one_call || may_come_between(move, *use)))
			return false;
	return true;
}

static bool is_in_scope(const struct variable *variable, const struct node *loop)
{
	if (!variable->owner)
		return !variable->is_member &&
		       (variable->span.file != loop->span.file || variable->span.begin < loop->span.begin);
	const struct node *scope = variable->declaration ? variable->declaration->parent : loop;
	while (scope->parent && scope->kind == NODE_BLOCK && *span_text(&scope->span).bytes != '{')
		scope = scope->parent; // a declaration is a block of its declarators
	return variable->owner == loop->function && variable->span.begin < loop->span.begin &&
	       node_is_within(loop, scope);
}

static bool may_declare_names(const struct function *function)
{
	struct text text = function ? span_text(&function->span) : (struct text){ "", 0 };
	return (function && (function->has_self || is_in_template(function))) ||
	       text_has_word(text, "enum") || text_has_word(text, "typedef") || text_has_word(text, "using");
}

// A macro, a type or an enumerator.
static bool constant_holds(const struct move *move, const char *word)
{
	const struct span *to = &move->loop->span;
	struct text between = text_between(to->file, ph_min(move->span.begin, to->begin),
	                                   ph_max(move->span.begin, to->begin)),
		    line;
	for (size_t at = 0; text_next_directive(between, &at, &line);)
		if ((text_take(&line, "undef") || text_take(&line, "define")) && text_has_word(line, word))
			return false;
	if (move->function == move->loop->function)
		return move->span.begin < to->begin &&
		       (!may_declare_names(move->function) || move->function->has_self);
	return !may_declare_names(move->function) && !may_declare_names(move->loop->function) &&
	       !text_has_word(between, "namespace") &&
	       text_has_word(text_between(to->file, 0, to->begin), word);
}

static bool word_holds(const struct move *move, const char *word)
{
	const struct variable *meant = NULL;
	vec_each(each, &move->loop->function->unit->variables) {
		const struct variable *variable = *each;
		if (strcmp(variable->name, word) != 0 ||
		    (variable->owner && variable->owner != move->function &&
		     variable->owner != move->loop->function))
			continue;
		if (meant)
			return false;
		meant = variable;
	}
	if (!meant)
		return is_listed(word, keywords) || constant_holds(move, word);
	return is_in_scope(meant, move->loop) && (!meant->owner || meant->owner == move->function) &&
	       (meant == move->pointer || keeps_its_value(move, meant));
}

static bool words_hold(const struct move *move, const char *code)
{
	struct c_lexer lexer = c_lexer_open(code, strlen(code));
	for (struct c_token token; c_lexer_next(&lexer, &token);)
		if (token.kind == TOKEN_WORD &&
		    !word_holds(move, keep_format("%.*s", (int)token.length, token.text)))
			return false;
	return move->span.file == move->loop->span.file;
}

// The tree also shows what macros hide.
static bool may_differ(const struct node *node, const void *context)
{
	const struct move *move = context;
	if (node->kind == NODE_VARIABLE)
		return node->variable == move->pointer || !word_holds(move, node->variable->name);
	return node != move->call &&
	       (node_is_object(node) || node->kind == NODE_CALL || node->kind == NODE_ASSIGN ||
	        (node->kind == NODE_LITERAL && strchr(node->name ?: "", '(')));
}

bool is_array_new(const struct node *call)
{
	struct text text = span_text(&call->span);
	return call->kind == NODE_CALL && call->op == CALL_ALLOCATE && !call->name &&
	       text_take(&text, "new") && memchr(text.bytes, '[', text.size);
}

static const char *size_of_new(const struct node *call, const struct variable *pointer)
{
	struct c_lexer lexer = lexer_at(&call->span);
	struct c_token token;
	while (c_lexer_next(&lexer, &token) && token.kind != '[')
		continue;
	const char *length = take_operand(&lexer);
	bool is_alike = type_target(&call->type).size &&
	                type_target(&call->type).size == type_target(&pointer->type).size;
	return length && is_alike ? keep_format("%s * sizeof *%s", as_operand(length), pointer->name) : NULL;
}

static const char *size_of_call(const struct node *call)
{
	struct c_lexer lexer = lexer_at(&call->span);
	struct c_token token;
	while (c_lexer_next(&lexer, &token) && (c_token_is(&token, "std") || token.kind == TOKEN_SCOPE))
		continue;
	if (call->op != CALL_ALLOCATE || !c_token_is(&token, call->name) || !c_lexer_next(&lexer, &token) ||
	    token.kind != '(')
		return NULL;
	const char *first = take_operand(&lexer),
		   *second = first && call->kids.count == 2 ? take_operand(&lexer) : NULL;
	if (call->kids.count == 1)
		return first;
	if (second && starts_with(second, "sizeof")) // so the product is a size_t
		return keep_format("%s * %s", as_operand(first),
		                   strpbrk(second, "+-/%<>?&|^") ? as_operand(second) : second);
	return second ? keep_format("sizeof(char) * %s * %s", as_operand(first), as_operand(second)) : NULL;
}

const char *size_of_allocation(const struct node *loop, struct node *call, const struct variable *pointer,
                               bool is_direct)
{
	struct move move = { loop,       call,    call->function->build ? call->function : NULL,
		             call->span, pointer, is_direct };
	const char *size = is_array_new(call) ? size_of_new(call, pointer) : size_of_call(call);
	if (!size || node_find(call, may_differ, &move))
		return NULL;
	// new[] gives its length, and the rest is ours.
	return words_hold(&move, is_array_new(call)
	                                 ? keep_format("%.*s", (int)(strrchr(size, '*') - size), size)
	                                 : size)
	               ? size
	               : NULL;
}

const char *size_of_array(const struct node *loop, const struct variable *array)
{
	struct move move = { loop, NULL, array->owner, array->span, array, false };
	struct text line = text_between(array->span.file, array->span.begin + 1 - array->span.column,
	                                file_text(array->span.file).size);
	line.size = (size_t)((const char *)memchr(line.bytes, '\n', line.size) ?: line.bytes + line.size) -
	            (size_t)line.bytes;
	if (memmem(line.bytes, line.size, "lign", strlen("lign"))) // malloc would not give that alignment
		return NULL;
	if (array->type.size && word_holds(&move, array->name) && array->span.file == loop->span.file)
		return keep_format("sizeof %s", array->name);
	const char *type = array->type_spelling ?: "", *lengths = "";
	struct c_lexer lexer = lexer_at(&array->span);
	struct c_token token;
	bool is_named = c_lexer_next(&lexer, &token) && c_token_is(&token, array->name);
	while (lengths && c_lexer_next(&lexer, &token) && token.kind == '[') {
		const char *length = take_operand(&lexer);
		lengths = length ? keep_format("%s[%s]", lengths, length) : NULL;
	}
	if (!is_named || !lengths || !*lengths || !array->type.size || strchr(type, '(') ||
	    !strchr(type, '['))
		return NULL;
	const char *size = keep_format("sizeof(%.*s%s)", (int)strcspn(type, "["), type, lengths);
	return words_hold(&move, size) ? size : NULL;
}

uint64_t bytes_of_allocation(const struct node *call, const struct variable *pointer)
{
	__int128 bytes = is_array_new(call) ? type_target(&pointer->type).size : call->op == CALL_ALLOCATE;
	vec_each(factor, &call->kids) {
		struct bounds bounds =
			(*factor)->type.class == TYPE_INTEGER ? bounds_of(*factor) : (struct bounds){ 0 };
		bytes = bounds.low == bounds.high && bounds.low > 0 && bytes <= UINT32_MAX
		                ? bytes * bounds.low
		                : 0;
	}
	return bytes <= INT64_MAX ? (uint64_t)bytes : 0;
}
