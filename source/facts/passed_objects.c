// The struct or array that a loop passes to a call, which only adds to its parts.
#include "source/facts/edit.h"

static bool steps_are_equal(const struct step *a, const struct step *b)
{
	unsigned count = b->addend_count;
	while (count > a->addend_count && node_is_integer(b->addends[count - 1].value.node, 0))
		count--;
	bool are = a->kind == b->kind && a->member == b->member && a->is_unknown == b->is_unknown &&
	           count == a->addend_count;
	for (unsigned at = 0; are && at < count; at++)
		are = a->addends[at].value.node == b->addends[at].value.node;
	return are;
}

/** Whether the way to the touch leads through that very mention of the object, and stays within it. */
static bool lies_in(const struct touch *touch, const struct path *object)
{
	const struct path *path = &touch->path;
	bool lies = path->mention.node == object->mention.node && !path->is_blurred &&
	            path->count >= object->count;
	for (unsigned at = 0; lies && at < path->count; at++)
		lies = at < object->count ? steps_are_equal(&object->steps[at], &path->steps[at])
		                          : path->steps[at].kind <= STEP_INDEX;
	return lies;
}

static struct node *outermost_call(const struct touch *touch)
{
	const struct frame *frame = touch->at.frame;
	while (frame->caller && frame->caller->caller)
		frame = frame->caller;
	return frame->call;
}

/** The struct or array of which the call only adds to parts, and that holds what `write` adds to; or NULL. */
static struct node *passed_object(struct study *study, const struct touch *write, struct node *argument)
{
	if (argument->kind != NODE_ADDRESS)
		return NULL;
	struct node *object = argument->is_decay ? kid(kid(argument, 0), 0) : kid(argument, 0);
	struct path path = path_of_object(study, (struct expression){ object, &study->own });
	if (path.root != ROOT_OUTER || path.is_blurred || !lies_in(write, &path))
		return NULL;
	vec_each(each, &study->touches) {
		const struct touch *touch = *each;
		bool is_through = outermost_call(touch) == argument->parent &&
		                  touch->path.mention.node == path.mention.node;
		if (is_through && paths_may_meet(&touch->path, &path) &&
		    (!lies_in(touch, &path) || touch->fold != REDUCTION_SUM || touch->is_by_argument ||
		     touch->type.details != write->type.details || touch->at.frame->is_hidden))
			return NULL;
	}
	return object;
}

struct node *object_passed_for(struct study *study, const struct touch *write, struct node **call_ret)
{
	struct node *found = NULL;
	*call_ret = outermost_call(write);
	vec_each(argument, &(*call_ret)->kids) {
		struct node *passed = passed_object(study, write, *argument);
		if (passed && found)
			return NULL;
		found = found ?: passed;
	}
	return found;
}
