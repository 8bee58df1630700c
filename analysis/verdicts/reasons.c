// The one dependence to blame, in the source's terms.
#include <inttypes.h>

#include "analysis/verdicts/recursion.h"
#include "analysis/verdicts/verdict.h"

static int compare(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int compare_lines(uint32_t a, uint32_t b)
{
	return compare(a ?: UINT32_MAX, b ?: UINT32_MAX);
}

static int by_identity(const void *left, const void *right)
{
	const struct carried_record *a = left, *b = right;
	return strcmp(a->object ?: "", b->object ?: "") ?: compare(a->kind, b->kind) ?: compare_lines(a->sink.line, b->sink.line) ?:
	       compare(b->source.line, a->source.line) ?: compare(a->medium, b->medium);
}

/** What no rewriting of the loop could remove comes first, and guesses last. Printing can be kept in order.
 */
static unsigned blame(const struct carried_record *carried)
{
	return !(carried->flags & CARRIED_ACROSS_PARTS) << 5 | !carried->reduction << 4 |
	       (DEPENDENCE_OUTPUT - carried->kind) << 2 | (carried->medium != MEDIUM_IO) << 1 |
	       (carried->object != NULL);
}

static int by_blame(const void *left, const void *right)
{
	const struct carried_record *a = left, *b = right;
	return compare(blame(b), blame(a)) ?: compare(a->distance ?: UINT64_MAX, b->distance ?: UINT64_MAX) ?: by_identity(a, b);
}

static bool repeats(const struct carried_record *kept, const struct carried_record *next)
{
	return kept->object == next->object && kept->kind == next->kind &&
	       (kept->sink.line == next->sink.line || !next->sink.line) &&
	       (kept->source.line == next->source.line || !next->source.line);
}

// An instruction that the optimiser made has the line of whatever lies before it, even above the loop.
static void forget_inherited_lines(struct loop_finding *loop, const struct loop_findings *all)
{
	const struct loop_record *about = &loop->about;
	vec_each(recursion, &all->recursions)
		if ((*recursion)->loop.about.place.function == about->place.function)
			return; // an iteration may run the rest of its function
	vec_each(carried, &loop->dependences)
		for (size_t end = 0; about->column && end < 2; end++) {
			struct source_place *place = end ? &carried->sink : &carried->source;
			if (place->function == about->place.function && place->file == about->place.file &&
			    !is_in_loop_text(about, place))
				place->line = 0;
		}
}

// The optimiser moves the steps of a register to other lines, and makes registers of its own from it.
static void take_lines_from_text(const struct loop_finding *loop, struct carried_record *carried)
{
	if (carried->medium != MEDIUM_REGISTER || carried->kind != DEPENDENCE_FLOW ||
	    !is_in_loop_text(&loop->about, &carried->source))
		return;
	vec_each(row, &loop->storage) {
		const struct written *written = row->written;
		if (!written || !written->is_declared || written->name != carried->object ||
		    !written->read_line || written->write_lines & loop_line_bit(carried->source.line))
			continue;
		carried->source.line = written->write_line;
		carried->sink = carried->source;
		carried->sink.line = written->read_line;
	}
}

void order_dependences(struct loop_finding *loop, const struct loop_findings *all)
{
	size_t count = 0;
	forget_inherited_lines(loop, all);
	vec_each(carried, &loop->dependences)
		take_lines_from_text(loop, carried);
	vec_sort(&loop->dependences, by_identity);
	vec_each(next, &loop->dependences) {
		struct carried_record *kept = count ? &loop->dependences.items[count - 1] : NULL;
		if (!kept || !repeats(kept, next)) {
			loop->dependences.items[count++] = *next;
			continue;
		}
		kept->flags &= next->flags | ~CARRIED_ACROSS_PARTS;
		if (next->distance && (!kept->distance || next->distance < kept->distance))
			kept->distance = next->distance;
	}
	loop->dependences.count = count;
	vec_sort(&loop->dependences, by_blame);
}

/** "line 4", or with the file if that is not the loop's. */
static char *line_of(const struct loop_finding *loop, const struct source_place *place)
{
	if (!place->line)
		return ph_strdup("the loop");
	return place->file == loop->about.place.file || !place->file
	               ? ph_format("line %u", place->line)
	               : ph_format("%s:%u", place->file, place->line);
}

static char *when(const struct carried_record *carried)
{
	if (carried->distance > 1)
		return ph_format("%" PRIu64 " iterations before", carried->distance);
	return ph_strdup(carried->distance ? "in the iteration before" : "in an earlier iteration");
}

static char *word(const struct loop_record *about, const struct carried_record *carried, const char *source,
                  const char *sink, const char *before)
{
	static const char *const unnamed[MEDIUM_KINDS] = { "a value",
		                                           "a variable on the stack",
		                                           "static data",
		                                           "memory on the heap",
		                                           "a library function",
		                                           "a call" };
	const char *object = name_in_words(about, carried->object) ?: unnamed[carried->medium];
	if (carried->medium == MEDIUM_IO)
		return ph_format("%s does input or output on %s, which must keep its order", object, sink);
	if (carried->medium == MEDIUM_LIBRARY)
		return ph_format("%s on %s keeps state from one call to the next", object, sink);
	const char *block = is_place_name(object) ? "the block from " : "";
	if (carried->kind == DEPENDENCE_FLOW)
		return ph_format("%s reads %s%s, which %s wrote %s", sink, block, object, source, before);
	if (carried->medium == MEDIUM_REGISTER)
		return ph_format("%s sets %s in some iterations only, and the last of those counts", source,
		                 object);
	return ph_format("%s overwrites %s%s, which %s %s %s", sink, block, object, source,
	                 carried->kind == DEPENDENCE_ANTI ? "read" : "wrote", before);
}

static bool is_scratch(const struct loop_finding *loop, const struct carried_record *carried)
{
	vec_each(other, &loop->dependences)
		if (other->object == carried->object &&
		    (other->kind == DEPENDENCE_FLOW || other->flags & CARRIED_EXPOSED))
			return false;
	return carried->kind == DEPENDENCE_ANTI && carried->medium < MEDIUM_LIBRARY;
}

char *dependence_reason(const struct loop_finding *loop, const struct carried_record *carried)
{
	char *source = line_of(loop, &carried->source), *sink = line_of(loop, &carried->sink),
	     *before = when(carried);
	char *fact = word(&loop->about, carried, source, sink, before);
	char *reason = ph_format("%s%s", fact,
	                         is_scratch(loop, carried)
	                                 ? "; it is set before each use, so each thread could have its own"
	                                 : "");
	free(fact);
	free(source);
	free(sink);
	free(before);
	return reason;
}
