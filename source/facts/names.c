// What the source calls the things that a loop touches.
#include "source/facts/study.h"

unsigned path_count_steps(const struct path *path, enum step_kind kind)
{
	unsigned count = 0;
	for (unsigned at = 0; at < path->count; at++)
		count += path->steps[at].kind == kind;
	return count;
}

bool path_is_declared(const struct path *path)
{
	return path->root == ROOT_OUTER && !path_depth(path) && !path_count_steps(path, STEP_OWNED);
}

unsigned path_leading_fields(const struct path *path)
{
	unsigned count = 0;
	while (path_is_declared(path) && count < path->count && path->steps[count].member &&
	       path->steps[count].member->value > 0)
		count++;
	return count;
}

const char *name_of_root(const struct path *path)
{
	const char *name = path->mention.node->name ?: path_variable(path)->name,
		   *spelling = node_spelling(path->mention.node);
	return strstr(spelling, keep_format("::%s", name)) && !strchr(spelling, '(') ? spelling : name;
}

const char *touch_name(const struct touch *touch)
{
	const struct path *path = &touch->path;
	if (path->root == ROOT_UNKNOWN) {
		struct node *base = node_without_casts(touch->at.node);
		while (base->kind != NODE_VARIABLE && base->kind != NODE_CALL && base->kids.count)
			base = kid(base, base->kind == NODE_IF);
		return base->variable ? base->variable->name
		       : base->name   ? base->name
		                      : node_spelling(touch->at.node);
	}
	const char *name = name_of_root(path), *joint = ".";
	for (unsigned at = 0; at < (path_is_declared(path) ? path_leading_fields(path) : path->count); at++) {
		const struct step *step = &path->steps[at];
		if (step->kind == STEP_POINTER && step->addend_count <= !at && !step->is_unknown) {
			joint = !at && path_variable(path)->is_reference ? "." : "->";
		} else if (step->member && step->member->name) {
			name = strcmp(name, "this") == 0
			               ? step->member->name
			               : keep_format("%s%s%s", name,
			                             step->member->function->unit->is_fortran ? "%" : joint,
			                             step->member->name);
			joint = ".";
		} else {
			break;
		}
	}
	return name;
}

uint32_t touch_line(const struct touch *touch)
{
	return (touch->at.frame->caller ? touch->site : touch->at.node)->span.line;
}
