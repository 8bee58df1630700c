// The analysis sums phases by line and keeps no times, which would slow every run. The strokes have times and
// lines, so a phase lasts while its line moves its way.
#include "analysis/history/excerpt.h"
#include "analysis/phases/tally.h"

static bool is_same_line(const struct source_place *a, const struct source_place *b)
{
	return a->line == b->line &&
	       (a->file && b->file ? strcmp(a->file, b->file) == 0 : a->file == b->file);
}

static int sign_of(int64_t number)
{
	return (number > 0) - (number < 0);
}

/** Which way the stroke begins from the last access of the one before. */
static int heading_from(const struct stroke *before, const struct stroke *stroke)
{
	return before ? sign_of((int64_t)(stroke->offset - stroke_offset(before, before->count - 1))) : 0;
}

struct pass {
	struct phase_span span;
	uint64_t accesses;
};

static void end_pass(struct pass *pass, uint64_t least, phase_spans *out)
{
	if (pass->accesses >= least)
		vec_push(out, pass->span);
	pass->accesses = 0;
}

static void extend_pass(struct pass *pass, const struct stroke *stroke)
{
	if (!pass->accesses)
		pass->span.begin = stroke->time;
	pass->span.end = stroke_last_time(stroke) + 1;
	pass->accesses += stroke->count;
}

static void add_linear_passes(const struct excerpt_trail *trail, const struct phase_finding *phase,
                              phase_spans *out)
{
	int wanted = phase->kind == PHASE_READ_FORWARD || phase->kind == PHASE_WRITE_FORWARD ? 1 : -1;
	// Only a line whose phases are mostly long is trusted on the strength of a few accesses.
	bool is_mostly_long = phase->long_ones.accesses * 2 > phase->all.accesses;
	uint64_t least = is_mostly_long && trail->gap ? 1 : PHASE_MIN_ELEMENTS;
	struct pass pass = { { phase, 0, 0, 1 }, 0 };
	const struct stroke *before = NULL;
	vec_each(stroke, &trail->strokes) {
		int arrival = heading_from(before, stroke), heading = sign_of(stroke->stride) ?: arrival;
		// Any two accesses make a stroke, so a pair may hold the jump back between two passes.
		bool fits = heading == wanted || (!heading && pass.accesses);
		if (!fits || arrival == -wanted || (trail->gap && !is_mostly_long))
			end_pass(&pass, least, out);
		if (fits)
			extend_pass(&pass, stroke);
		before = stroke;
	}
	end_pass(&pass, least, out);
}

static void add_edit_passes(const struct excerpt_trail *trail, const struct phase_finding *phase,
                            phase_spans *out)
{
	// The back rises with each insert and falls with each delete, until the other kind of edit sets it
	// back.
	int against = phase->kind == PHASE_INSERT_BACK ? -1 : phase->kind == PHASE_DELETE_BACK ? 1 : 0;
	struct pass pass = { { phase, 0, 0, 1 }, 0 };
	const struct stroke *before = NULL;
	vec_each(stroke, &trail->strokes) {
		if (against && heading_from(before, stroke) == against)
			end_pass(&pass, 1, out);
		extend_pass(&pass, stroke);
		before = stroke;
	}
	end_pass(&pass, 1, out);
}

static int by_beginning(const void *left, const void *right)
{
	const struct phase_span *a = left, *b = right;
	return a->begin != b->begin ? (a->begin > b->begin) - (a->begin < b->begin)
	                            : (a->phase > b->phase) - (a->phase < b->phase);
}

/** Passes overlap where several sites share a line, as in an unrolled loop. */
static void add_joined(phase_spans *passes, uint64_t resolution, phase_spans *out)
{
	vec_sort(passes, by_beginning);
	struct phase_span *last = NULL;
	vec_each(pass, passes) {
		if (last && pass->begin < last->end) {
			last->end = ph_max(last->end, pass->end);
		} else if (last && pass->end - last->end < resolution) {
			last->end = pass->end;
			last->passes++;
		} else {
			last = vec_push(out, *pass);
		}
	}
}

static bool has_busier_twin(const struct object_finding *object, const struct phase_finding *phase)
{
	for (const struct phase_finding *other = object->phases.items; other < phase; other++)
		if (other->kind == phase->kind && is_same_line(&other->place, &phase->place))
			return true;
	return false;
}

phase_spans excerpt_phases(const struct excerpt *excerpt, const struct object_finding *object,
                           uint64_t resolution)
{
	phase_spans spans = { 0 }, passes = { 0 };
	vec_each(phase, &object->phases) {
		if (has_busier_twin(object, phase))
			continue;
		passes.count = 0;
		vec_each(trail, &excerpt->trails)
			if (trail->kind.phases & 1U << phase->kind &&
			    is_same_line(&trail->kind.place, &phase->place))
				(phase_is_linear(phase->kind) ? add_linear_passes
				                              : add_edit_passes)(trail, phase, &passes);
		add_joined(&passes, resolution, &spans);
	}
	vec_free(&passes);
	vec_sort(&spans, by_beginning);
	return spans;
}
