// Interval arithmetic, and the changes of variables that make a system a box. Neither loses or adds an
// address. Whatever needs a solver is isl's, in the analyser.
#include "events/launch_system.h"

enum { NARROWING_ROUNDS = 6, REDUCING_ROUNDS = 40 };

void system_copy(struct linear_system *to, const struct linear_system *from)
{
	memcpy(to, from, offsetof(struct linear_system, rows) + from->row_count * sizeof(*from->rows));
}

struct interval system_span(const struct linear_system *system, const struct linear_row *row)
{
	struct interval span = { row->constant, row->constant };
	for (unsigned at = 0; at < system->variables; at++) {
		wide factor = row->factors[at];
		span.low += factor * (factor > 0 ? system->low[at] : system->high[at]);
		span.high += factor * (factor > 0 ? system->high[at] : system->low[at]);
	}
	return span;
}

static bool fits(wide value)
{
	return wide_abs(value) <= LAUNCH_MOST;
}

static void drop_row(struct linear_system *system, unsigned at)
{
	system->rows[at] = system->rows[--system->row_count];
}

static void substitute_fixed(const struct linear_system *system, struct linear_row *row)
{
	for (unsigned at = 0; at < system->variables; at++) {
		wide constant = row->constant + (wide)row->factors[at] * system->low[at];
		if (system->low[at] == system->high[at] && fits(constant)) {
			row->constant = (int64_t)constant;
			row->factors[at] = 0;
		}
	}
}

/** `8 * x + y - 16` has the sign of `x - 2` if `y` is from 0 to 7. That shows a remainder as one. */
static void drop_low_digits(const struct linear_system *system, struct linear_row *row)
{
	for (unsigned digit = 0; digit < system->variables; digit++) {
		int64_t base = llabs(row->factors[digit]);
		if (base < 2)
			continue;
		struct linear_row low = *row;
		for (unsigned at = 0; at < system->variables; at++)
			low.factors[at] *= low.factors[at] % base != 0;
		struct interval span = system_span(system, &low);
		if (!fits(span.low) || floor_divide(span.low, base) != floor_divide(span.high, base))
			continue;
		for (unsigned at = 0; at < system->variables; at++)
			row->factors[at] = (row->factors[at] - low.factors[at]) / base;
		row->constant = (int64_t)floor_divide(span.low, base);
	}
}

/** `slack` is the row's largest value. */
static bool tighten_bounds(struct linear_system *system, const struct linear_row *row, wide slack)
{
	bool changed = false;
	for (unsigned at = 0; at < system->variables; at++) {
		wide factor = wide_abs(row->factors[at]);
		if (!factor || factor * (system->high[at] - system->low[at]) <= slack)
			continue;
		if (row->factors[at] > 0)
			system->low[at] = system->high[at] - (int64_t)(slack / factor);
		else
			system->high[at] = system->low[at] + (int64_t)(slack / factor);
		changed = true;
	}
	return changed;
}

bool system_narrow(struct linear_system *system)
{
	bool changed = true;
	for (int round = 0; changed && round < NARROWING_ROUNDS; round++) {
		changed = false;
		for (unsigned at = system->row_count; at--;) {
			struct linear_row *row = &system->rows[at];
			substitute_fixed(system, row);
			drop_low_digits(system, row);
			struct interval span = system_span(system, row);
			if (span.high < 0)
				return false;
			if (span.low >= 0)
				drop_row(system, at);
			else
				changed |= tighten_bounds(system, row, span.high);
		}
	}
	return true;
}

/** Row number `row_count` is the address. */
static struct linear_row *row_or_address(struct linear_system *system, unsigned at)
{
	return at < system->row_count ? &system->rows[at] : &system->address;
}

static void drop_variable(struct linear_system *system, unsigned variable)
{
	unsigned last = --system->variables;
	system->low[variable] = system->low[last];
	system->high[variable] = system->high[last];
	for (unsigned at = 0; at <= system->row_count; at++) {
		int64_t *factors = row_or_address(system, at)->factors;
		factors[variable] = factors[last];
		factors[last] = 0;
	}
}

static void drop_unused(struct linear_system *system)
{
	substitute_fixed(system, &system->address);
	for (unsigned variable = system->variables; variable--;) {
		bool is_used = false;
		for (unsigned at = 0; at <= system->row_count; at++)
			is_used |= row_or_address(system, at)->factors[variable] != 0;
		if (!is_used)
			drop_variable(system, variable);
	}
}

/** The number that takes each factor of `inner` to that of `outer`, or 0. */
static int64_t column_ratio(struct linear_system *system, unsigned outer, unsigned inner)
{
	int64_t ratio = 0;
	for (unsigned at = 0; at <= system->row_count; at++) {
		const int64_t *factors = row_or_address(system, at)->factors;
		if (!ratio && factors[inner] && !(ratio = factors[outer] / factors[inner]))
			return 0;
		if (factors[outer] != (wide)ratio * factors[inner])
			return 0;
	}
	return ratio;
}

/** Two variables that appear only as `ratio * outer + inner` and leave no gap are one, like a global id. */
static bool fuse_variables(struct linear_system *system)
{
	int64_t *low = system->low, *high = system->high;
	for (unsigned outer = 0; outer < system->variables; outer++)
		for (unsigned inner = 0; inner < system->variables; inner++) {
			wide ratio = outer == inner ? 0 : column_ratio(system, outer, inner);
			wide least = low[inner] + ratio * (ratio > 0 ? low[outer] : high[outer]),
			     most = high[inner] + ratio * (ratio > 0 ? high[outer] : low[outer]);
			if (!ratio || wide_abs(ratio) > high[inner] - low[inner] + 1 || !fits(least) ||
			    !fits(most))
				continue;
			low[inner] = (int64_t)least;
			high[inner] = (int64_t)most;
			drop_variable(system, outer);
			return true;
		}
	return false;
}

/** `*row` becomes `row + times * other`. False if that does not fit. */
static bool add_row(struct linear_row *row, const struct linear_row *other, wide times)
{
	wide constant = row->constant + times * other->constant;
	bool all_fit = fits(constant);
	row->constant = (int64_t)constant;
	for (unsigned at = 0; at < SYSTEM_VARIABLES; at++) {
		wide factor = row->factors[at] + times * other->factors[at];
		all_fit &= fits(factor);
		row->factors[at] = (int64_t)factor;
	}
	return all_fit;
}

static bool copy_with_bounds_as_rows(struct linear_system *to, const struct linear_system *from,
                                     unsigned variable)
{
	if (from->row_count + 2 > SYSTEM_ROWS)
		return false;
	system_copy(to, from);
	for (int sign = -1; sign <= 1; sign += 2) {
		struct linear_row *row = &to->rows[to->row_count++];
		*row = (struct linear_row){ .constant = sign > 0 ? -to->low[variable] : to->high[variable] };
		row->factors[variable] = sign;
	}
	return true;
}

/** Makes the value of a row, from 0 to `width`, the variable. Its factor there is 1 or -1. */
static bool replace_by_row(struct linear_system *system, unsigned variable, unsigned row, int64_t width)
{
	struct linear_system next;
	if (!copy_with_bounds_as_rows(&next, system, variable))
		return false;
	for (unsigned at = 0; at <= next.row_count; at++) {
		struct linear_row *changed = row_or_address(&next, at);
		int64_t times = changed->factors[variable] * system->rows[row].factors[variable];
		if (!add_row(changed, &system->rows[row], -times))
			return false;
		changed->factors[variable] = times;
	}
	next.low[variable] = 0;
	next.high[variable] = width;
	system_copy(system, &next);
	return true;
}

static bool are_opposite(const struct linear_system *system, unsigned first, unsigned second)
{
	for (unsigned at = 0; at < system->variables; at++)
		if (system->rows[first].factors[at] != -system->rows[second].factors[at])
			return false;
	return true;
}

/** Two opposite rows hold a remainder, or an equation. As a variable, that has a smaller range. */
static bool name_remainder(struct linear_system *system)
{
	for (unsigned first = 0; first < system->row_count; first++)
		for (unsigned second = first + 1; second < system->row_count; second++) {
			if (!are_opposite(system, first, second))
				continue;
			int64_t width = system->rows[first].constant + system->rows[second].constant;
			int64_t widest = width;
			unsigned best = 0;
			for (unsigned at = 0; at < system->variables; at++)
				if (llabs(system->rows[first].factors[at]) == 1 &&
				    system->high[at] - system->low[at] > widest) {
					widest = system->high[at] - system->low[at];
					best = at;
				}
			if (width >= 0 && widest > width && fits(width) &&
			    replace_by_row(system, best, first, width))
				return true;
		}
	return false;
}

/** A variable that is not in the address, and that no row wants lower or none higher, may as well be fixed.
 */
static bool fix_one_sided(struct linear_system *system)
{
	bool has_fixed = false;
	for (unsigned variable = 0; variable < system->variables; variable++) {
		bool rises = false, falls = false;
		for (unsigned at = 0; at < system->row_count; at++) {
			rises |= system->rows[at].factors[variable] > 0;
			falls |= system->rows[at].factors[variable] < 0;
		}
		if (system->address.factors[variable] || rises == falls)
			continue;
		system->low[variable] = system->high[variable] =
			rises ? system->high[variable] : system->low[variable];
		has_fixed = true;
	}
	return has_fixed;
}

bool system_reduce(struct linear_system *system)
{
	for (int round = 0; round < REDUCING_ROUNDS; round++) {
		if (!system_narrow(system))
			return false;
		drop_unused(system);
		if (!fuse_variables(system) && !fix_one_sided(system) && !name_remainder(system))
			break;
	}
	return true;
}
