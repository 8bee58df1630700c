#include "report/text/balance_summary.h"

static struct figure figure_real(const char *format, double value)
{
	struct figure figure;
	snprintf(figure.text, sizeof(figure.text), format, value);
	return figure;
}

static struct figure in_unit(double value, const char *unit)
{
	struct figure figure;
	int decimals = value == 0 ? 0 : (value < 9.995) + (value < 99.95);
	snprintf(figure.text, sizeof(figure.text), value < 1e6 ? "%.*f %s" : "%.*e %s",
	         value < 1e6 ? decimals : 2, value, unit);
	return figure;
}

struct figure figure_seconds(double seconds)
{
	static const char *const units[] = { "s", "ms", "us", "ns" };
	size_t unit = 0;
	for (; seconds > 0 && seconds < 0.9995 && unit + 1 < ARRAY_LENGTH(units); unit++)
		seconds *= 1000;
	return in_unit(seconds, units[unit]);
}

struct figure figure_bytes(double bytes)
{
	static const char *const units[] = { "B", "kB", "MB", "GB", "TB", "PB" };
	size_t unit = 0;
	for (; bytes >= 999.5 && unit + 1 < ARRAY_LENGTH(units); unit++)
		bytes /= 1000;
	return unit ? in_unit(bytes, units[unit]) : figure_real("%.0f B", bytes);
}

static struct figure over_bound(const struct balance *balance, const struct outcome *outcome)
{
	return balance->lower_bound > 0
	               ? figure_real("%.2fx", outcome->schedule.makespan / balance->lower_bound)
	               : (struct figure){ "-" };
}

static struct figure imbalance_of(const struct outcome *outcome)
{
	return figure_real("%.3f", outcome->imbalance);
}

struct comparison summary_comparison(const struct balance *balance)
{
	const struct outcome *before = &balance->before, *after = &balance->after;
	return (struct comparison){ {
		{ "Makespan", figure_seconds(before->schedule.makespan),
		  figure_seconds(after->schedule.makespan) },
		{ "Over lower bound", over_bound(balance, before), over_bound(balance, after) },
		{ "Imbalance", imbalance_of(before), imbalance_of(after) },
		{ "Traffic", figure_bytes(before->traffic), figure_bytes(after->traffic) },
	} };
}

char *summary_input(const struct balance *balance)
{
	const struct graph *graph = balance->graph;
	size_t pinned = 0;
	vec_each(fragment, &graph->fragments)
		pinned += fragment->pinned;
	char *pins = pinned ? ph_format(" (%s pinned)", figure_count(pinned).text) : ph_strdup("");
	char *links = graph->needs.count ? ph_format(", with links of %s/s and %s latency",
	                                             figure_bytes(graph->bandwidth).text,
	                                             figure_seconds(graph->latency).text)
	                                 : ph_strdup("");
	char *cores = graph->cores > graph->nodes ? ph_format(" (%s cores)", figure_count(graph->cores).text)
	                                          : ph_strdup("");
	char *text = ph_format("%s%s, %s of work, on %s%s%s.",
	                       figure_counted(graph->fragments.count, "fragment", "fragments").text, pins,
	                       figure_seconds(balance->work).text,
	                       figure_counted(graph->nodes, "node", "nodes").text, cores, links);
	free(cores);
	free(pins);
	free(links);
	return text;
}

char *summary_verdict(const struct balance *balance)
{
	const struct schedule *before = &balance->before.schedule, *after = &balance->after.schedule;
	const struct graph *graph = balance->graph;
	if (balance->kept_original && graph->cores > 1 && graph->deal_seconds && !before->is_played)
		return ph_format("Playback would be no faster than the plain run: it takes %s to start, and "
		                 "%s for each fragment.",
		                 figure_seconds(graph->start_seconds).text,
		                 figure_seconds(graph->deal_seconds).text);
	if (balance->kept_original)
		return ph_strdup(graph->cores == 1
		                         ? "There is only one node; give -nodes N to spread the fragments."
		                         : "No algorithm beats the original, so it is kept.");
	struct figure moved = figure_counted(after->moved, "fragment", "fragments");
	if (after->makespan == 0 && before->makespan > 0)
		return ph_format("%s moves %s; the simulated run takes no time.", balance->algorithm,
		                 moved.text);
	if (schedule_beats(after, before))
		return ph_format("%s moves %s; the simulated run is %.2f times as fast%s.",
		                 balance->algorithm, moved.text, before->makespan / after->makespan,
		                 after->is_played ? ", with playback's own costs" : "");
	return ph_format("%s moves %s and does not beat the original; -algo auto never does worse.",
	                 balance->algorithm, moved.text);
}

char *summary_bound(const struct balance *balance)
{
	const char *cause = balance->lower_bound == balance->work / balance->graph->cores
	                            ? "the work spread evenly"
	                    : balance->lower_bound == balance->critical_path ? "the critical path"
	                                                                     : "the work pinned to one node";
	return ph_format("%s, set by %s", figure_seconds(balance->lower_bound).text, cause);
}

char *summary_critical_path(const struct balance *balance)
{
	const struct fragment *fragments = balance->graph->fragments.items;
	const char *first = fragments[balance->critical_fragments.items[0]].id;
	struct figure seconds = figure_seconds(balance->critical_path);
	if (balance->critical_fragments.count == 1)
		return ph_format("%s, fragment %s", seconds.text, first);
	return ph_format("%s, %s fragments from %s to %s", seconds.text,
	                 figure_count(balance->critical_fragments.count).text, first,
	                 fragments[vec_last(&balance->critical_fragments)].id);
}

char *summary_candidates(const struct balance *balance)
{
	char *text = ph_strdup("");
	vec_each(candidate, &balance->candidates) {
		char *quantum = candidate->quantum ? ph_format(" (-quantum %.3g)", candidate->quantum)
		                                   : ph_strdup("");
		char *longer = ph_format("%s%s%s %s%s", text, *text ? ", " : "",
		                         algorithm_name(candidate->algorithm),
		                         figure_seconds(candidate->makespan).text, quantum);
		free(quantum);
		free(text);
		text = longer;
	}
	return text;
}
