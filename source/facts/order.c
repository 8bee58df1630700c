#include "source/facts/order.h"

struct node *written_body(const struct node *loop)
{
	struct node *body = kid(loop, LOOP_BODY);
	return loop->op == LOOP_RANGE ? kid(body, 1) : body;
}

static bool may_be_held_back(const struct loop_source *source)
{
	vec_each(written, &source->written)
		if (written->role > ROLE_PRIVATE && written->role != ROLE_DISJOINT)
			return true;
	return source->obstacle || source->hides_writes;
}

static bool jumps_out(const struct node *node, const void *loop)
{
	return node->kind != NODE_BREAK && leaves_loop(node, loop);
}

struct packed_facts describe_order(struct study *study, const struct loop_source *source)
{
	struct node *loop = study->loop;
	struct text text = span_text(&loop->span), directive;
	// Another build may select code that was not judged.
	if (!may_be_held_back(source) || study->own.has_labels ||
	    text_next_directive(text, &(size_t){ 0 }, &directive))
		return (struct packed_facts){ 0 };
	struct order_facts facts = { .obstacle = obstacle_to_threads(study),
		                     .jumps_out = node_find(loop, jumps_out, loop),
		                     .is_canonical = !study->header.flaw && !loop->flaw &&
		                                     source->is_counted && !start_obstacle(study) };
	describe_pipeline(study, source, &facts);
	if (facts.is_canonical && loop->op == LOOP_FOR && source->leaving_line)
		describe_search(study, source, &facts.search);
	else if (facts.is_canonical && loop->op == LOOP_FOR && !source->leaving_line)
		describe_wavefront(study, source, &facts.wavefront);
	if (facts.is_canonical && loop->op == LOOP_FOR && !source->leaving_line && !facts.wavefront.rows)
		describe_bands(study, source, &facts.bands);
	byte_buffer bytes = { 0 };
	order_facts_encode(&bytes, &facts);
	order_facts_free(&facts);
	return (struct packed_facts){ keep(bytes.items), bytes.count };
}
