#include "events/figures.h"

#include <inttypes.h>

#include "core/memory.h"

__attribute__((format(printf, 1, 2))) static struct figure figure_of(const char *format, ...)
{
	struct figure figure;
	va_list args;
	va_start(args, format);
	vsnprintf(figure.text, sizeof(figure.text), format, args);
	va_end(args);
	return figure;
}

struct figure figure_exact(uint64_t count)
{
	if (count < 1000)
		return figure_of("%" PRIu64, count);
	return figure_of("%s,%03" PRIu64, figure_exact(count / 1000).text, count % 1000);
}

static int decimals_for_three_digits(double value)
{
	return (value < 9.995) + (value < 99.95);
}

struct figure figure_count(uint64_t count)
{
	if (count < 100000)
		return figure_exact(count);
	static const char units[] = "kMGTPE";
	const char *unit = units;
	double value = (double)count / 1000;
	for (; value >= 999.5; unit++)
		value /= 1000;
	return figure_of("%.*f%c", decimals_for_three_digits(value), value, *unit);
}

struct figure figure_counted(uint64_t count, const char *one, const char *many)
{
	return figure_of("%s %s", figure_count(count).text, count == 1 ? one : many);
}

struct figure figure_share(uint64_t part, uint64_t whole)
{
	if (!part || part == whole)
		return figure_of("%d%%", part ? 100 : 0);
	double percent = 100 * (double)part / (double)whole;
	if (percent < 1)
		return figure_of("<1%%");
	return percent > 99 ? figure_of(">99%%") : figure_of("%.0f%%", percent);
}

struct figure figure_duration(uint64_t nanoseconds)
{
	double milliseconds = (double)nanoseconds / 1e6, seconds = milliseconds / 1000;
	if (milliseconds < 999.5)
		return figure_of("%.*f ms", milliseconds < 9.95, milliseconds);
	return figure_of("%.*f s", decimals_for_three_digits(seconds), seconds);
}

char *figure_place(const struct source_place *place)
{
	if (!place->file)
		return ph_strdup(place->function);
	return place->line ? ph_format("%s:%u", place->file, place->line) : ph_strdup(place->file);
}
