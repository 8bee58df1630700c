// The statements of a Fortran loop's body, for a pipeline. One may have several nodes, which share its place.
#include <strings.h>

#include "source/facts/order_lister.h"
#include "source/ir/flow.h"

uint32_t fortran_trait(const struct node *call)
{
	if (is_listed(call->name, " random_number "))
		return STATEMENT_READS | STATEMENT_NEEDS_FIRST_THREAD;
	return is_listed(call->name, " read rand irand ")     ? STATEMENT_READS
	       : is_listed(call->name, " write print flush ") ? STATEMENT_PRINTS
	                                                      : STATEMENT_FOREIGN;
}

static uint64_t start_of_line(const struct node *node, uint64_t offset)
{
	const char *text = file_text(node->span.file).bytes;
	while (offset && text[offset - 1] != '\n')
		offset--;
	return offset;
}

static bool follows_another(const struct node *node, uint64_t offset)
{
	uint64_t start = start_of_line(node, offset);
	return memchr(file_text(node->span.file).bytes + start, ';', offset - start);
}

/** Past blanks, and a label. */
static const char *word_at(const struct node *node, uint64_t offset)
{
	struct text text = file_text(node->span.file);
	while (offset < text.size && strchr(" \t0123456789", text.bytes[offset]))
		offset++;
	return keep_format("%.*s", (int)ph_min(text.size - offset, strlen("continue")), text.bytes + offset);
}

// Their statements are those of the body too, so a cut might fall within them.
static bool is_masking(const struct node *node)
{
	char *text = ph_format("%.*s", (int)span_text(&node->span).size, span_text(&node->span).bytes);
	bool is = node->kind != NODE_LOOP && node->kind != NODE_IF &&
	          (strcasestr(text, "where") || strcasestr(text, "forall"));
	free(text);
	return is;
}

// OpenMP makes the counter of any DO loop private.
static bool has_lasting_counter(const struct node *node, const void *context)
{
	const struct study *study = context;
	const struct variable *counter =
		node->kind == NODE_LOOP && node->op == LOOP_FOR ? header_of(node).counter : NULL;
	return counter && (variable_is_read_later(study, counter, true) ||
	                   (node != study->loop && flow_reads_after(counter, study->loop->top, study->loop)));
}

static bool reads_same_unit(const struct study *study, const struct node *write)
{
	vec_each(each, &study->unfollowed) {
		const struct node *read = each->at.node;
		if (is_listed(read->name, " read ") && read->kids.count && write->kids.count &&
		    kid(read, 0)->type.class == TYPE_INTEGER && nodes_are_equal(kid(read, 0), kid(write, 0)))
			return true;
	}
	return false;
}

// Other code might draw from the first thread's generator.
static bool has_known_calls(const struct study *study)
{
	vec_each(each, &study->unfollowed) {
		const struct node *call = each->at.node;
		if (call->kind != NODE_CALL || !call->calls_library ||
		    (fortran_trait(call) == STATEMENT_FOREIGN && !call->never_returns) ||
		    (is_listed(call->name, " write ") && reads_same_unit(study, call)))
			return false;
	}
	return true;
}

bool add_fortran_statements(struct lister *lister)
{
	struct study *study = lister->study;
	struct node *loop = study->loop;
	struct order_facts *facts = lister->facts;
	uint64_t end = start_of_line(loop, loop->span.end - 1), last = 0;
	const char *ending = word_at(loop, end);
	if (loop->flaw || !has_known_calls(study) || node_find(loop, has_lasting_counter, study) ||
	    (strncasecmp(ending, "end", strlen("end")) != 0 && strcasecmp(ending, "continue") != 0) ||
	    follows_another(loop, loop->span.end - 1))
		return false;
	vec_each(each, &kid(loop, LOOP_BODY)->kids) {
		struct node *part = *each;
		uint64_t start = start_of_line(part, part->span.begin);
		if (node_is_empty(part))
			continue;
		if (part->span.file != loop->span.file || start < last ||
		    start < kid(loop, LOOP_INIT)->span.end || start >= end || is_masking(part))
			return false;
		if (start > last && !follows_another(part, part->span.begin) &&
		    facts->statements.count < MOST_STATEMENTS) {
			vec_last(&facts->statements).range.end = last ? start : 0;
			vec_push(&facts->statements,
			         (struct body_statement){ .range = { start, end },
			                                  .first_line = part->span.line });
		}
		size_t index = facts->statements.count - 1;
		last = start;
		vec_last(&facts->statements).last_line = node_last_line(part);
		u64_map_put(&lister->indices, (uintptr_t)part, ph_memdup(&index, sizeof(index)));
		survey_statement(lister, index, (struct expression){ part, &study->own });
	}
	return true;
}
