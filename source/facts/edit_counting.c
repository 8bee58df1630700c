// Whether OpenMP counts the loop as the language does. OpenMP converts the bound to the counter's type, and
// divides the distance by the step in that type. The original is taken to end, and not to overflow.
#include <inttypes.h>

#include "core/text.h"
#include "source/facts/edit.h"

enum { NEAR_ZERO = 1 << 20 };

/** A loop that counts down is mirrored, so that it goes up too. */
struct course {
	const struct node *loop;
	const struct header *header;
	const struct type *type; // the counter's
	struct header_text text;
	struct bounds all, start, bound, step;
	bool is_inclusive, is_unequal, needs_setter;
	bool is_converted; // the test may change the counter's value, as to unsigned
};

static struct bounds mirrored(struct bounds bounds, bool is_mirrored)
{
	return is_mirrored ? (struct bounds){ -bounds.high, -bounds.low } : bounds;
}

static bool is_known(struct bounds bounds)
{
	return bounds.low == bounds.high;
}

static struct course course_of(const struct study *study, const struct header *header,
                               const struct header_text *text)
{
	const struct node *test = kid(study->loop, LOOP_TEST),
			  *side = kid(test, kid(test, 0) == header->bound);
	return (struct course){
		.loop = study->loop,
		.header = header,
		.type = &header->counter->type,
		.text = *text,
		.all = mirrored(bounds_of_type(&header->counter->type), header->counts_down),
		.start = mirrored(bounds_of(header->start), header->counts_down),
		.bound = mirrored(bounds_of(header->bound), header->counts_down),
		.step = mirrored(bounds_of(header->step.amount),
		                 header->step.subtracts != header->counts_down),
		.is_inclusive = header->comparison == OP_AT_MOST || header->comparison == OP_AT_LEAST,
		.is_unequal = header->comparison == OP_UNEQUAL,
		.is_converted =
			side->kind == NODE_CAST &&
			(bounds_of(header->start).low < 0 || header->counts_down ||
		         (header->comparison == OP_UNEQUAL && header->counter->type.size < sizeof(int))),
	};
}

static bool is_narrow(const struct course *course)
{
	return course->type->size < sizeof(int);
}

static bool can_wrap(const struct course *course)
{
	return course->type->class == TYPE_INTEGER && (!course->type->is_signed || is_narrow(course));
}

// With -fwrapv a program may count on it.
static bool may_wrap(const struct course *course)
{
	return can_wrap(course) ||
	       (course->type->class == TYPE_INTEGER && course->loop->function->unit->signed_may_wrap);
}

// As `i += (size_t)-1`. OpenMP takes the step for a huge one.
static bool steps_by_wrapping(const struct course *course)
{
	const struct node *amount = course->header->step.amount;
	return course->type->class == TYPE_INTEGER && amount->parent->kind == NODE_CAST &&
	       !amount->parent->type.is_signed && bounds_of(amount).high < 0;
}

// An unsigned step of unknown value may stand for a negative one. The loop then ends by wrapping below 0.
static bool may_step_down(const struct course *course)
{
	return can_wrap(course) && !is_narrow(course) && !course->header->counts_down &&
	       !course->is_unequal && !course->header->step.subtracts && !course->step.low &&
	       course->step.high > course->all.high / 2 && course->start.high > 0;
}

static bool is_by_one(const struct course *course)
{
	return is_known(course->step) && course->step.low == 1;
}

static bool surely_enters(const struct course *course)
{
	return course->type->class == TYPE_INTEGER && !course->is_converted &&
	       course->start.high < course->bound.low + course->is_inclusive;
}

static bool is_outer_counter(const struct node *node, const void *unused)
{
	(void)unused;
	return node->kind == NODE_VARIABLE && loop_counting(node);
}

// A least and a greatest that were never updated are so far apart that their difference overflows.
static bool may_span_sentinels(const struct course *course)
{
	static const char *const words[] = { "INT_MAX",    "INT_MIN",        "INT32_MAX",
		                             "LONG_MAX",   "INT64_MAX",      "0x7fffffff",
		                             "0x7FFFFFFF", "numeric_limits", "2147483647" };
	if (!course->type->is_signed || course->start.high <= NEAR_ZERO || course->bound.low >= -NEAR_ZERO ||
	    node_find(course->header->start, is_outer_counter, NULL))
		return false;
	for (size_t at = 0; at < ARRAY_LENGTH(words); at++)
		if (text_has_word(file_text(course->loop->span.file), words[at]))
			return true;
	return false;
}

static bool may_enter_falsely(const struct course *course)
{
	if (course->is_unequal || surely_enters(course))
		return false;
	return course->step.low <= 0 ||
	       (course->type->class == TYPE_INTEGER &&
	        (course->is_converted || course->bound.low < course->all.low || may_span_sentinels(course)));
}

// As a long, a huge unsigned value is negative.
static bool may_have_false_trips(const struct course *course)
{
	const struct node *upper =
		course->header->counts_down ? course->header->bound : course->header->start;
	if (course->is_unequal || surely_enters(course))
		return false;
	return course->step.low <= 0 ||
	       (course->type->class == TYPE_INTEGER &&
	        (course->is_converted || bounds_of(upper).high > INT64_MAX ||
	         (course->type->size == sizeof(long) && may_span_sentinels(course))));
}

static bool grows_with(const struct node *node, const struct variable *counter)
{
	bool is_affine = node->kind == NODE_CAST ||
	                 (node->kind == NODE_BINARY &&
	                  (node->op == OP_ADD || node->op == OP_SUBTRACT || node->op == OP_MULTIPLY));
	for (size_t at = 0; is_affine && at < node->kids.count; at++)
		if (grows_with(kid(node, at), counter))
			return true;
	return node->variable == counter;
}

// Then it cannot span more than an int's subscripts do.
static bool subscripts_with(const struct node *node, const void *counter)
{
	return (node->kind == NODE_ELEMENT || node->kind == NODE_POINTEE) &&
	       grows_with(kid(node, 1), counter);
}

static bool distance_may_overflow(const struct course *course)
{
	__int128 most = bounds_of_type(course->type).high,
		 distance =
			 course->bound.high - course->start.low + course->step.high - !course->is_inclusive;
	if (is_narrow(course))
		return distance > most || course->bound.high + course->step.high > course->all.high ||
		       !is_known(course->start) || !is_known(course->bound) ||
		       course->start.low > course->bound.low || course->header->start->kind == NODE_CAST;
	if (distance <= most)
		return false;
	if (is_known(course->start) && is_known(course->bound) && is_known(course->step))
		return true;
	struct bounds lower =
		bounds_of(course->header->counts_down ? course->header->bound : course->header->start);
	return course->type->size == sizeof(int) && lower.low < 0 &&
	       !node_find(kid(course->loop, LOOP_BODY), subscripts_with, course->header->counter);
}

static bool may_pass_the_wrap(const struct course *course)
{
	return course->is_unequal && may_wrap(course) && course->start.high > course->all.low &&
	       (course->start.high > course->bound.low || course->is_converted);
}

static bool may_miscount(const struct course *course)
{
	// clang takes no cast of the counter.
	return course->type->class == TYPE_INTEGER &&
	       (may_pass_the_wrap(course) || distance_may_overflow(course) || steps_by_wrapping(course) ||
	        may_step_down(course) || (course->is_converted && course->is_unequal) ||
	        (course->text.after_counter && !course->text.is_counter_bare));
}

static const char *why_uncountable(const struct course *course)
{
	if (course->type->class != TYPE_INTEGER)
		return NULL;
	if (course->type->size > sizeof(long) ||
	    (course->type->size == sizeof(long) && !course->is_unequal && distance_may_overflow(course)))
		return "its counter's range is too wide for OpenMP to count";
	bool may_overshoot =
		course->bound.high + course->step.high - !course->is_inclusive > course->all.high;
	bool is_shown = is_narrow(course) ||
	                (is_known(course->bound) && course->bound.high && is_known(course->step));
	if (course->step.high <= 0)
		return "its counter does not move towards its bound";
	bool stays_natural = !is_narrow(course) && bounds_of(course->header->start).low >= 0;
	if (course->is_converted && !course->is_unequal && !stays_natural &&
	    (course->header->counts_down || is_narrow(course)))
		return "its test takes a counter that may be negative for an unsigned one";
	bool may_go_back = course->step.low < 0 && course->start.high != course->all.low;
	bool is_contrary =
		course->header->step.subtracts != course->header->counts_down; // as `i > 0; i += step`
	if ((may_wrap(course) && !is_by_one(course) && may_overshoot && is_shown) ||
	    (can_wrap(course) && course->step.low > (course->all.high - course->all.low) / 2) ||
	    ((can_wrap(course) || course->is_converted || (may_wrap(course) && is_contrary)) && may_go_back))
		return "its counter may wrap around, which OpenMP does not follow";
	return NULL;
}

static const char *counter_type(const struct course *course)
{
	const struct variable *counter = course->header->counter;
	bool is_deduced = text_has_word(
		(struct text){ course->text.declaration, strlen(course->text.declaration) }, "auto");
	size_t length = strlen(course->text.declaration) - strlen(counter->name);
	if (length && length < strlen(course->text.declaration) && !is_deduced &&
	    !strstr(course->text.declaration, "register"))
		return keep_format("%.*s", (int)length - (course->text.declaration[length - 1] == ' '),
		                   course->text.declaration);
	if (is_in_template(course->loop->function) || strstr(counter->type_spelling ?: "auto", "auto"))
		return keep_format("__typeof__(%s)", is_deduced ? course->text.start : counter->name);
	return counter->type_spelling;
}

// In decimal, and small enough for an int.
static bool is_number(const char *text)
{
	char *end;
	long value = strtol(text, &end, 10);
	return !*end && labs(value) <= INT32_MAX && strcmp(text, keep_format("%ld", value)) == 0;
}

static const char *as_long(const char *text, const struct node *node)
{
	bool is_long = node->type.is_signed && node->type.size == sizeof(long) &&
	               node->kind == NODE_VARIABLE && strcmp(text, node->variable->name) == 0;
	return is_long || is_number(text) ? text : keep_format("(long)%s", as_operand(text));
}

// The start as the counter gets it.
static const char *first_value(const struct course *course)
{
	const struct node *start = course->header->start;
	bool is_of_its_type = start->kind != NODE_CAST && start->type.size == course->type->size &&
	                      start->type.is_signed == course->type->is_signed;
	// A bare number would not convert the bound as an unsigned counter does.
	bool converts_bound = course->header->bound->kind == NODE_CAST && !course->type->is_signed;
	const char *text = course->text.start, *cast = keep_format("(%s)", counter_type(course));
	struct bounds value = bounds_of(start);
	bool is_kept =
		is_number(text) && is_known(value) && value.low == strtol(text, NULL, 10) && !converts_bound;
	bool is_cast = starts_with(text, cast) && as_operand(text) == text;
	if (is_of_its_type || is_kept || is_cast || course->type->class != TYPE_INTEGER)
		return text;
	return keep_format("%s%s", cast, as_operand(text));
}

static const char *operand_of(const char *text)
{
	return is_number(text) ? text : as_operand(text);
}

// What the counter moves towards its bound in each iteration, or NULL.
static const char *stride_text(const struct course *course)
{
	const struct header *header = course->header;
	if (!course->text.step || is_number(course->text.step) || steps_by_wrapping(course))
		return is_known(course->step) ? keep_format("%" PRId64, (int64_t)course->step.low) : NULL;
	const char *amount = as_long(course->text.step, header->step.amount);
	return header->step.subtracts == header->counts_down ? amount : keep_format("(-%s)", amount);
}

static const char *unsigned_type(const struct course *course)
{
	return keep_format("unsigned%s", course->type->size == 1   ? " char"
	                                 : course->type->size == 2 ? " short"
	                                 : course->type->size == 4 ? ""
	                                                           : " long");
}

// The bound as the test takes it.
static const char *last_value(const struct course *course)
{
	const struct node *bound = course->header->bound;
	if (course->is_converted)
		return keep_format("(%s)%s", counter_type(course), as_operand(course->text.bound));
	bool is_made_unsigned = bound->kind == NODE_CAST && bound->type.class == TYPE_INTEGER &&
	                        !bound->type.is_signed && bound->type.size == sizeof(int);
	return is_made_unsigned ? keep_format("(unsigned)%s", as_operand(course->text.bound))
	                        : course->text.bound;
}

// From the start to the bound, and `more`.
static const char *distance_text(const struct course *course, int64_t more)
{
	const struct header *header = course->header;
	bool is_down = header->counts_down, are_pointers = course->type->class == TYPE_POINTER;
	const char *first = first_value(course), *last = last_value(course);
	const char *upper = is_down ? first : last, *lower = is_down ? last : first, *distance;
	if (are_pointers || may_pass_the_wrap(course)) {
		distance = keep_format("(long)%s(%s - %s)",
		                       are_pointers || course->type->size == sizeof(long)
		                               ? ""
		                               : keep_format("(%s)", unsigned_type(course)),
		                       operand_of(upper), operand_of(lower));
	} else if (is_number(lower) && is_number(upper)) {
		return keep_format("%" PRId64, (int64_t)(course->bound.low - course->start.low + more));
	} else {
		distance = is_number(upper) ? keep_format("%sL", upper)
		                            : as_long(upper, is_down ? header->start : header->bound);
		if (is_number(lower))
			more -= strtol(lower, NULL, 10);
		else
			distance = keep_format("%s - %s", distance,
			                       as_long(lower, is_down ? header->bound : header->start));
	}
	return more ? keep_format("%s %c %" PRId64, distance, more < 0 ? '-' : '+', imaxabs(more)) : distance;
}

static const char *trips_text(const struct course *course, const char *stride)
{
	int64_t short_by = !course->is_inclusive;
	if (may_step_down(course)) {
		const char *step = keep_format("(%s)%s", course->type->size == sizeof(long) ? "long" : "int",
		                               as_operand(course->text.step));
		return keep_format("(%s < 0 ? (long)%s / -(long)%s + 1 : (%s + %s) / %s)", step,
		                   as_operand(first_value(course)), step, distance_text(course, -short_by),
		                   stride, stride);
	}
	if (!is_number(stride))
		return keep_format("(%s + %s) / %s", distance_text(course, -short_by), stride, stride);
	int64_t step = strtol(stride, NULL, 10);
	const char *distance = distance_text(course, step - short_by);
	return step == 1 ? distance : keep_format("%s / %s", operand_of(distance), stride);
}

static void describe_setter(const struct course *course, const char *stride, struct edit_facts *facts)
{
	const struct header *header = course->header;
	const struct node *body = kid(course->loop, LOOP_BODY);
	const char *first = first_value(course),
		   *scale = strcmp(stride, "1") == 0 ? "" : keep_format(" * %s", stride);
	bool is_pointer = course->type->class == TYPE_POINTER,
	     is_from_zero = strcmp(first, "0") == 0 && !header->counts_down;
	bool is_bare = is_pointer || (is_from_zero && !*scale);
	const char *cast = is_pointer ? "" : keep_format("(%s)%s", counter_type(course), is_bare ? "" : "(");
	const char *from =
		is_from_zero ? "" : keep_format("%s %c ", operand_of(first), header->counts_down ? '-' : '+');
	bool is_needed = course->needs_setter || facts->texts[TEXT_COUNTER] ||
	                 node_mentions(body, header->counter) ||
	                 text_has_word(span_text(&body->span), header->counter->name);
	facts->texts[TEXT_SETTER] =
		is_needed ? keep_format("%s = %s%s", course->text.declaration, cast, from) : "";
	facts->texts[TEXT_SETTER_END] = is_needed ? keep_format("%s%s;", scale, is_bare ? "" : ")") : "";
}

static bool has_counters_type(const struct course *course, const struct node *end)
{
	return end->kind != NODE_CAST && end->type.class == TYPE_INTEGER && end->type.is_signed &&
	       end->type.size == course->type->size;
}

static const char *downward_header(const struct course *course)
{
	const struct header *header = course->header;
	if (header->counts_down || course->is_unequal || !is_by_one(course) || can_wrap(course) ||
	    !has_counters_type(course, header->start) || !has_counters_type(course, header->bound))
		return NULL;
	return keep_format("for (%s = %s%s; %s >= %s; %s--)", course->text.declaration,
	                   operand_of(course->text.bound), course->is_inclusive ? "" : " - 1",
	                   header->counter->name, operand_of(course->text.start), header->counter->name);
}

static void describe_texts(const struct course *course, struct edit_facts *facts)
{
	const struct header_text *text = &course->text;
	if (!text->declaration || !text->start || !text->bound || type_details(course->type)->is_reversed)
		return;
	facts->downward = downward_header(course);
	facts->texts[TEXT_FIRST] = text->start;
	facts->texts[TEXT_ENTRY_TEST] = keep_format("%s%s%s", text->before_counter,
	                                            operand_of(first_value(course)), text->after_counter);
	const char *stride = stride_text(course);
	if (!stride)
		return;
	facts->texts[TEXT_TRIPS] = trips_text(course, stride);
	describe_setter(course, stride, facts);
}

static bool is_call(const struct node *node, const void *unused)
{
	(void)unused;
	return node->kind == NODE_CALL || node->kind == NODE_ASSIGN || node->kind == NODE_OTHER;
}

static void describe_range(const struct course *course, struct edit_facts *facts)
{
	struct node *address = kid(kid(kid(course->loop, LOOP_INIT), 0), 0);
	const struct header_text *text = &course->text;
	facts->hazards |= HAZARD_NO_ITERATION;
	if (!text->declaration || !text->range || address->kind != NODE_ADDRESS ||
	    node_find(address, is_call, NULL))
		return;
	const struct type *type = &kid(address, 0)->type;
	const char *range = as_operand(text->range);
	if (type->class == TYPE_ARRAY)
		facts->texts[TEXT_TRIPS] = keep_format("(long)(sizeof(%s) / sizeof(%s[0]))", range, range);
	else if (is_listed(type_library_name(type), " vector array deque basic_string span "))
		facts->texts[TEXT_TRIPS] = keep_format("(long)%s.size()", range);
	else
		return;
	facts->texts[TEXT_ENTRY_TEST] = keep_format("%s > 0", facts->texts[TEXT_TRIPS]);
	facts->texts[TEXT_SETTER] = keep_format("%s = %s[", text->declaration, range);
	facts->texts[TEXT_SETTER_END] = "];";
}

/** Also those of the C++ library that the trees have as plain operations. */
static bool is_spelled_as_call(const struct node *node, const void *unused)
{
	(void)unused;
	return node->kind == NODE_CALL || (node->kids.count && *type_library_name(&kid(node, 0)->type));
}

// As `i += block.size()` with an int counter, which g++ does not take.
static bool converts_call_for_step(const struct header *header)
{
	const struct type *from = &header->step.amount->type, *to = &header->counter->type;
	return to->class == TYPE_INTEGER && !is_in_fortran(header->step.amount) &&
	       (from->class != to->class || from->size != to->size || from->is_signed != to->is_signed) &&
	       node_find(header->step.amount, is_spelled_as_call, NULL);
}

void describe_counting(const struct study *study, struct edit_facts *facts)
{
	struct header_text text = header_text_of(study->loop, &study->header);
	describe_counting_of(study, &study->header, &text, false, facts);
}

void describe_counting_of(const struct study *study, const struct header *header,
                          const struct header_text *text, bool needs_setter, struct edit_facts *facts)
{
	struct course course = course_of(study, header, text);
	course.needs_setter = needs_setter;
	if (study->loop->op == LOOP_RANGE) {
		describe_range(&course, facts);
		return;
	}
	edit_obstruct(facts, why_uncountable(&course));
	// gcc's dynamic schedule takes the step of such a counter for a large positive one.
	bool is_misdealt = can_wrap(&course) && !course.type->is_signed && course.type->size < sizeof(long) &&
	                   header->counts_down;
	// g++ takes no counter that a lambda has captured.
	bool is_captured = !header->counter->is_static && header->counter->owner != study->loop->function;
	facts->hazards |= hazard_if(!surely_enters(&course), HAZARD_NO_ITERATION) |
	                  hazard_if(may_enter_falsely(&course), HAZARD_FALSE_ENTRY) |
	                  hazard_if(may_have_false_trips(&course), HAZARD_FALSE_TRIPS) |
	                  hazard_if(may_miscount(&course) || is_captured || converts_call_for_step(header),
	                            HAZARD_MISCOUNT) |
	                  hazard_if(is_misdealt, HAZARD_MISDEALT);
	if (!node_is_within(header->counter->declaration, study->loop))
		facts->texts[TEXT_COUNTER] = header->counter->name;
	describe_texts(&course, facts);
}
