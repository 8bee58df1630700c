// The plan in the report's words, with each process network as a picture.
#include "analysis/plans/words.h"
#include "report/html/parts.h"
#include "report/skeletons.h"

static void put_networks(const struct pipeline *pipeline, size_t id, FILE *out)
{
	fprintf(out, "<template id=\"network-%zu\">", id);
	if (pipeline->rewritten.count < pipeline->written.count) {
		fputs("<p class=\"note\">As written</p>", out);
		network_write_svg(pipeline, &pipeline->written, out);
		fputs("<p class=\"note\">Rewritten</p>", out);
	}
	network_write_svg(pipeline, &pipeline->rewritten, out);
	fputs("</template>\n", out);
}

static json_t *line_json(const struct plan_line *line)
{
	static const char *const kinds[] = {
		[PLAN_LINE_HEADING] = "heading", [PLAN_LINE_TEXT] = "text",  [PLAN_LINE_WARNING] = "warning",
		[PLAN_LINE_NOTE] = "note",       [PLAN_LINE_TABLE] = "code", [PLAN_LINE_DRAWING] = "network"
	};
	return json_pack("{ss so si}", "kind", kinds[line->kind], "text", json_text_or_null(line->text),
	                 "indent", line->indent);
}

json_t *plan_part(const struct findings *findings, size_t *budget, FILE *out)
{
	json_t *list = json_array(), *json;
	plan_lines lines = { 0 };
	if (findings->loops && findings->loops->loops.count)
		plan_add_lines(&findings->loops->plan,
		               &(struct plan_style){ .unicode = true, .leaves_drawing = true }, &lines);
	for (size_t at = 0;
	     at < lines.count && (json = json_if_affordable(line_json(&lines.items[at]), budget)); at++) {
		json_append(list, json);
		if (lines.items[at].pipeline)
			put_networks(lines.items[at].pipeline, at, out);
	}
	plan_lines_free(&lines);
	return list;
}
