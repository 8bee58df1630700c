#include "source/config/agreement.h"

#include "source/facts/describe.h"

void give_up(struct loop_source *facts, const char *why)
{
	*facts = (struct loop_source){ .unread = why, .digest = facts->digest };
}

static bool have_same_packet(const struct loop_source *a, const struct loop_source *b)
{
	byte_buffer one = { 0 }, other = { 0 };
	loop_source_encode(&one, a);
	loop_source_encode(&other, b);
	bool are_same = one.count == other.count && memcmp(one.items, other.items, one.count) == 0;
	vec_free(&one);
	vec_free(&other);
	return are_same;
}

static bool is_same_text(const char *a, const char *b)
{
	return strcmp(a ?: "", b ?: "") == 0;
}

/** The run says whether its elements meet, and no thread has a copy of it. */
static bool is_left_shared(const struct written *written)
{
	return written->form != WRITTEN_SCALAR && !written->reduction &&
	       (written->role == ROLE_DISJOINT || written->role == ROLE_SHIFTED ||
	        written->role == ROLE_OBSCURE);
}

static bool writes_agree(const struct written *a, const struct written *b)
{
	if (is_left_shared(a) && is_left_shared(b))
		return true;
	return a->role == b->role && a->reduction == b->reduction && a->is_floating == b->is_floating &&
	       (a->size == b->size || a->form == WRITTEN_SCALAR) && is_same_text(a->step, b->step) &&
	       is_same_text(a->element, b->element);
}

static bool has_write_like(const struct loop_source *facts, const struct written *wanted)
{
	vec_each(written, &facts->written)
		if (written->form == wanted->form && is_same_text(written->name, wanted->name) &&
		    writes_agree(written, wanted))
			return true;
	return false;
}

static bool verdicts_agree(const struct loop_source *a, const struct loop_source *b)
{
	bool agree = !a->unread && !b->unread && a->offset == b->offset && !a->obstacle == !b->obstacle &&
	             !a->leaving_line == !b->leaving_line && a->is_counted == b->is_counted &&
	             a->hides_writes == b->hides_writes;
	vec_each(written, &a->written)
		agree &= has_write_like(b, written);
	vec_each(written, &b->written)
		agree &= has_write_like(a, written);
	return agree;
}

void facts_agree(struct loop_source *into, struct loop_source *other, const char *macro)
{
	if (into->is_tentative || (into->unread && (other->unread || !into->written.count)) ||
	    have_same_packet(into, other))
		return;
	if (verdicts_agree(into, other))
		merge_loop_sources(into, other);
	else
		give_up(into, keep_format("what it does depends on the macro %s; give the compiler's options "
		                          "with -cflags",
		                          macro));
}

static void give_up_for(struct loop_source *facts, const struct wrong_variable *variable)
{
	give_up(facts,
	        keep_format("%s has another type in the program; give the compiler's options with -cflags",
	                    variable->name));
}

void allow_for_variable(struct loop_source *facts, struct text loop, const struct wrong_variable *variable)
{
	if (variable->is_scalar && !facts->unread &&
	    text_has_word(loop, variable->name)) // how it counts or rounds may differ
		return give_up_for(facts, variable);
	vec_each(written, &facts->written) {
		if (!is_same_text(written->name, variable->name))
			continue;
		if (!is_left_shared(written) &&
		    (written->form != WRITTEN_INDIRECT || variable->differs_in_kind)) {
			give_up_for(facts, variable);
			return;
		}
		written->size = written->form == WRITTEN_INDIRECT ? written->size : variable->size;
	}
}
