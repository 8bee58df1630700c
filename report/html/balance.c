#include <errno.h>

#include "report/balance.h"
#include "report/escape.h"
#include "report/text/balance_summary.h"

enum { MOST_TRANSFERS = 200 };

static const char head[] =
	"<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\"/>\n"
	"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
	"'unsafe-inline'\"/>\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n"
	"<title>phtrace balance</title>\n<style>\n"
	"body { font: 15px/1.45 sans-serif; color: #222; max-width: 960px; margin: 2em auto; padding: 0 1em "
	"}\n"
	"table { border-collapse: collapse; margin: 1em 0 }\n"
	"th, td { text-align: left; padding: 0.2em 2em 0.2em 0; border-bottom: 1px solid #ddd }\n"
	"p, td { overflow-wrap: anywhere }\n"
	"svg { max-width: 100%; height: auto }\n"
	".warning { color: #8a5200 }\n"
	"</style>\n</head>\n<body>\n";

/** Frees `text`. */
static void put_between(const char *opening, char *text, const char *closing, FILE *out)
{
	fputs(opening, out);
	put_escaped(text, out);
	fputs(closing, out);
	free(text);
}

static void put_wide_row(const char *label, char *text, FILE *out)
{
	fprintf(out, "<tr><th>%s</th>", label);
	put_between("<td colspan=\"2\">", text, "</td></tr>\n", out);
}

static void put_figures(const struct balance *balance, FILE *out)
{
	struct comparison comparison = summary_comparison(balance);
	fputs("<table>\n<tr><td></td><th>Before</th><th>After</th></tr>\n", out);
	for (const struct compared *row = comparison.rows; row < comparison.rows + COMPARED_FIGURES; row++)
		fprintf(out, "<tr><th>%s</th><td>%s</td><td>%s</td></tr>\n", row->label, row->before.text,
		        row->after.text);
	put_wide_row("Lower bound", summary_bound(balance), out);
	put_wide_row("Critical path", summary_critical_path(balance), out);
	put_wide_row("Tried", summary_candidates(balance), out);
	fputs("</table>\n", out);
}

static void put_transfers(const struct balance *balance, FILE *out)
{
	size_t count = balance->transfers.count, shown = ph_min(count, MOST_TRANSFERS);
	if (!count)
		return;
	fputs("<h3>Corrective distribution</h3>\n<table>\n"
	      "<tr><th>From node</th><th>To node</th><th>Fragments</th><th>Work</th></tr>\n",
	      out);
	for (const struct transfer *each = balance->transfers.items; each < balance->transfers.items + shown;
	     each++)
		fprintf(out, "<tr><td>%u</td><td>%u</td><td>%s</td><td>%s</td></tr>\n", each->from, each->to,
		        figure_exact(each->fragments).text, figure_seconds(each->seconds).text);
	fputs("</table>\n", out);
	if (shown < count)
		fprintf(out, "<p>The JSON report lists %s more.</p>\n", figure_exact(count - shown).text);
}

void balance_put_section(const struct balance *balance, FILE *out)
{
	fputs("<section id=\"balance\">\n<h2>Balance</h2>\n", out);
	put_between("<p>", summary_input(balance), "</p>\n", out);
	put_between("<p><strong>", summary_verdict(balance), "</strong></p>\n", out);
	vec_each(warning, &balance->graph->warnings)
		put_between("<p class=\"warning\">Warning: ", ph_strdup(*warning), ".</p>\n", out);
	put_figures(balance, out);
	fputs("<h3>Load by node over time</h3>\n", out);
	balance_put_svg(balance, out);
	put_transfers(balance, out);
	fputs("</section>\n", out);
}

struct ph_error *balance_html(const struct balance *balance, FILE *out)
{
	fputs(head, out);
	balance_put_section(balance, out);
	fputs("</body>\n</html>\n", out);
	return fflush(out) || ferror(out) ? ph_error_os(errno, "cannot write the page") : NULL;
}
