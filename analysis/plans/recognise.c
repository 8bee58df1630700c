// Names a loop's skeleton. The run decides whether it has one, and the source which.
#include "analysis/plans/planner.h"
#include "analysis/verdicts/preconditions.h"

const char *skeleton_name(enum skeleton skeleton)
{
	static const char *const names[] = { NULL,        "map",       "filter",  "fold",
		                             "filtermap", "mapfilter", "foldmap", "pipeline",
		                             "search",    "wavefront", "tasks" };
	return names[skeleton];
}

bool is_named(const char *object, const char *name)
{
	const char *colon = object ? strrchr(object, ':') : NULL;
	size_t length = strlen(name);
	if (colon && !strchr(name, ':'))
		object = colon + 1;
	return object && strncmp(object, name, length) == 0 && strchr(".-", object[length]);
}

bool is_on_lines(const struct loop_finding *loop, const struct source_place *place, uint32_t first,
                 uint32_t last)
{
	return place->file == loop->about.place.file && place->line && place->line >= first &&
	       place->line <= last;
}

static bool is_via(const struct loop_finding *loop, const char *algorithm)
{
	return loop->about.via && strcmp(loop->about.via, algorithm) == 0;
}

static bool is_in_append(const struct loop_finding *loop, const struct source_place *place)
{
	const struct append *append = &loop->source->shape.append;
	return !place->line || is_on_lines(loop, place, append->first_line, append->last_line) ||
	       (place->line >= append->callee_first_line && place->line <= append->callee_last_line);
}

static bool is_within_append(const struct loop_finding *loop, const struct carried_record *carried)
{
	return is_in_append(loop, &carried->source) && is_in_append(loop, &carried->sink);
}

bool is_on_scratch(const struct loop_finding *loop, const struct carried_record *carried)
{
	vec_each(other, &loop->dependences)
		if (other->object == carried->object &&
		    (other->kind == DEPENDENCE_FLOW || other->flags & CARRIED_EXPOSED))
			return false;
	return true;
}

// Besides the append, which moves on and so leaves no scratch.
static bool writes_through_pointer(const struct loop_source *source)
{
	vec_each(written, &source->written)
		if (written->form == WRITTEN_INDIRECT && written->name != source->shape.append.output &&
		    written->name != source->shape.append.cursor)
			return true;
	return false;
}

// If the text hides no write, it has shown all that a register could carry, and each variable of the body.
static bool is_explained_by_text(const struct loop_finding *loop, const struct carried_record *carried)
{
	const struct loop_source *source = loop->source;
	if (carried->medium == MEDIUM_REGISTER)
		return !source->hides_writes || (is_named(carried->object, source->shape.append.cursor) &&
		                                 !(carried->flags & CARRIED_IN_CALLEE));
	vec_each(written, &source->written)
		if (is_named(carried->object, written->name))
			return false;
	return carried->medium == MEDIUM_STACK && carried->kind != DEPENDENCE_FLOW && !source->hides_writes &&
	       is_on_scratch(loop, carried) && !writes_through_pointer(source) &&
	       is_on_lines(loop, &carried->sink, loop->about.place.line, loop->about.last_line);
}

// Walking a list is the farmer's work.
static bool is_of_header(const struct loop_finding *loop, const struct carried_record *carried)
{
	const struct source_place *writer =
		carried->kind == DEPENDENCE_ANTI ? &carried->sink : &carried->source;
	return !loop->source->is_counted && carried->medium <= MEDIUM_STACK &&
	       loop->about.last_line > loop->about.place.line &&
	       is_on_lines(loop, writer, loop->about.place.line, loop->about.place.line);
}

static bool carries_only_append(const struct loop_finding *loop)
{
	vec_each(carried, &loop->dependences) {
		bool is_overwritten_input =
			carried->kind == DEPENDENCE_ANTI && is_in_append(loop, &carried->sink);
		if (carried->medium >= MEDIUM_LIBRARY ||
		    !(is_within_append(loop, carried) || is_overwritten_input ||
		      is_explained_by_text(loop, carried) || is_of_header(loop, carried)))
			return false;
	}
	return !loop->source->leaving_line;
}

static bool inserts_apart_from_reads(const struct loop_notes *notes)
{
	bool inserts = false;
	vec_each(use, &notes->uses) {
		if (use->reads && use->writes)
			return false;
		inserts |= use->inserts;
	}
	return inserts;
}

// Lines cannot tell the append from the test, nor from a read of the output by another name. So for a
// rewrite, the text, the dependence's name or the run's objects must rule those out.
static bool is_safe_in_packets(const struct planner *planner, const struct loop_finding *loop)
{
	const struct loop_source *source = loop->source;
	const struct append *append = &source->shape.append;
	bool is_proved = !source->hides_writes && !source->may_alias;
	bool is_apart =
		is_proved || (!source->hides_writes && inserts_apart_from_reads(notes_of(planner, loop)));
	vec_each(carried, &loop->dependences) {
		bool is_cursor =
			append->cursor != append->output && is_named(carried->object, append->cursor);
		if (!is_explained_by_text(loop, carried) &&
		    !(is_within_append(loop, carried) && (is_cursor || is_apart)))
			return false;
	}
	vec_each(variable, &loop->variables)
		if (!variable->name || is_named(variable->name, append->cursor) ||
		    (variable->sharing != SHARING_PRIVATE && variable->sharing != SHARING_REDUCTION))
			return false;
	vec_each(row, &loop->storage)
		if (row->resolution.remedy == REMEDY_HAND_OVER ||
		    (row->resolution.remedy == REMEDY_DOUBTED && !is_named(row->name, append->cursor) &&
		     !is_named(row->name, append->output)))
			return false;
	uint32_t doubts = loop->about.doubts &
	                  ~(DOUBT_UNTAKEN_EXIT | DOUBT_NO_LOADS | DOUBT_NO_CALLS); // the text has no exit
	return loop->about.longest > 1 && loop->about.path &&
	       (is_proved ? !(doubts & ~DOUBT_MOVED_STORE) : loop->verdict != VERDICT_UNKNOWN && !doubts);
}

static void recognise_append(const struct planner *planner, struct loop_finding *loop,
                             const struct loop_shape *shape)
{
	static const enum skeleton skeletons[APPEND_KINDS] = { [APPEND_ALWAYS] = SKELETON_MAP,
		                                               [APPEND_ELEMENT] = SKELETON_FILTER,
		                                               [APPEND_TESTED] = SKELETON_FILTERMAP,
		                                               [APPEND_COMPUTED] = SKELETON_MAPFILTER };
	if (!carries_only_append(loop))
		return;
	loop->farm.skeleton = skeletons[shape->append.kind];
	loop->farm.appends = true;
	if (shape->packing.element && is_safe_in_packets(planner, loop))
		loop->farm.packet_pragma = loop_packet_pragma(loop);
}

// The library's own code has the call's line. The caller's function object has lines of its own, or names.
static bool algorithm_carries_only_output(const struct loop_finding *loop)
{
	uint32_t line = loop->about.place.line;
	vec_each(carried, &loop->dependences) {
		bool is_at_call = (!carried->source.line || carried->kind == DEPENDENCE_ANTI ||
		                   is_on_lines(loop, &carried->source, line, line)) &&
		                  (!carried->sink.line || is_on_lines(loop, &carried->sink, line, line));
		if (carried->medium >= MEDIUM_LIBRARY || !is_at_call)
			return false;
	}
	return true;
}

static void recognise_algorithm(struct loop_finding *loop)
{
	bool is_filter = is_via(loop, "std::copy_if");
	if (!(is_filter || is_via(loop, "std::transform")) || !algorithm_carries_only_output(loop))
		return;
	loop->farm.skeleton = is_filter ? SKELETON_FILTER : SKELETON_MAP;
	loop->farm.appends = true;
}

void recognise(const struct planner *planner, struct loop_finding *loop)
{
	const struct loop_shape *shape = shape_of(loop);
	// The optimiser may hide an append from the run, which is no matter if the text hides nothing else.
	if (loop->verdict == VERDICT_UNKNOWN &&
	    (!shape || loop->source->hides_writes ||
	     loop->about.doubts & ~(DOUBT_MOVED_STORE | DOUBT_NO_LOADS | DOUBT_NO_CALLS) ||
	     loop->about.longest < 2))
		return;
	// A test that never failed, or never passed, leaves a filter safe for this input.
	if (shape && shape->append.kind)
		recognise_append(planner, loop, shape);
	else if (loop->about.via && (loop->verdict == VERDICT_DEPENDENT || is_via(loop, "std::copy_if")))
		recognise_algorithm(loop);
	else if (loop->verdict == VERDICT_PARALLEL)
		loop->farm.skeleton = SKELETON_MAP;
	else if (loop->verdict == VERDICT_REDUCTION)
		loop->farm.skeleton = (shape ? shape->folds_elements : is_via(loop, "std::accumulate"))
		                              ? SKELETON_FOLD
		                              : SKELETON_FOLDMAP;
}
