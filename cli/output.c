#include "cli/output.h"

#include <langinfo.h>
#include <sys/ioctl.h>

unsigned terminal_width(FILE *out)
{
	const char *kind = getenv("TERM");
	struct winsize size;
	if (!kind || strcmp(kind, "dumb") == 0 || ioctl(fileno(out), TIOCGWINSZ, &size) != 0)
		return 0;
	return size.ws_col ? size.ws_col : 80;
}

static struct ph_error *write_findings(const void *findings, FILE *out)
{
	return report_json(findings, out);
}

struct analysis *analysis_for(const struct options *options)
{
	struct analysis *analysis = analysis_create();
	analysis_set_thresholds(analysis, &options->thresholds);
	analysis_set_machine(analysis, options->cores, options->devices);
	analysis_allow_reassociation(analysis, options->reassociate);
	return analysis;
}

struct text_style text_style_for(const struct options *options, FILE *out)
{
	const char *no_colour = getenv("NO_COLOR");
	struct text_style style = { .width = terminal_width(out),
		                    .unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0,
		                    .all = options->all,
		                    .by_function = options->by_function };
	style.colour = style.width && !(no_colour && *no_colour);
	return style;
}

struct ph_error *output_findings(const struct findings *findings, const struct options *options,
                                 struct output *json, FILE *out)
{
	struct text_style style = text_style_for(options, out);
	struct ph_error *err = output_write(json, write_findings, findings);
	struct ph_error *text_err =
		out == stdout && output_is_stdout(json) ? NULL : report_text(findings, &style, out);
	return ph_error_first(err, text_err);
}
