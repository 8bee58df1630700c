// A process network: each farm is a farmer, its workers and a collector, and a serial stage is one process.
#include "report/skeletons.h"
#include "analysis/plans/words.h"
#include "core/utf8.h"

// In pixels.
enum {
	BOX = 150,
	GAP = 90,
	MARGIN = 8,
	TEXT_LINE = 16,
	HEAD = 3 * TEXT_LINE + 10,
	WORKER = 18,
	RADIUS = 6,
	INSET = 22
};
enum { MOST_DRAWN = 8, WIDEST_PLACE = 20, WIDEST_NAME = 11 };

static void put_text(int x, int y, const char *text, size_t width, FILE *out)
{
	char *printable = utf8_printable(text, true), *shortened = utf8_shortened(printable, width, false);
	fprintf(out, "<text x=\"%d\" y=\"%d\" fill=\"currentColor\" stroke=\"none\">", x, y);
	for (const char *at = shortened; *at; at++)
		fprintf(out, strchr("<>&", *at) ? "&#%d;" : "%c", *at);
	fputs("</text>\n", out);
	free(printable);
	free(shortened);
}

static int drawn_workers(const struct stage *stage)
{
	return (int)ph_min(ph_max(stage->workers, 1), MOST_DRAWN);
}

static void put_processes(const struct stage *stage, int left, int middle, FILE *out)
{
	int farmer = left + INSET, centre = left + BOX / 2, collector = left + BOX - INSET,
	    count = drawn_workers(stage);
	fprintf(out, "<path d=\"M%d %dH%dM%d %dH%d\"/>\n", left, middle, farmer, collector, middle,
	        left + BOX);
	for (int at = 0; at < count; at++) {
		int y = middle + (2 * at + 1 - count) * WORKER / 2;
		fprintf(out,
		        "<path d=\"M%d %dL%d %dL%d %d\"/><circle cx=\"%d\" cy=\"%d\" r=\"%d\" "
		        "fill=\"%s\"/>\n",
		        farmer, middle, centre, y, collector, middle, centre, y, RADIUS,
		        stage->skeleton ? "#2f7ed8" : "#d8862f");
	}
	for (int x = farmer; stage->skeleton && x <= collector; x += collector - farmer)
		fprintf(out, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"currentColor\"/>\n",
		        x - RADIUS / 2, middle - RADIUS / 2, RADIUS, RADIUS);
}

static void put_stage(const struct pipeline *pipeline, const struct stage *stage, int left, int height,
                      FILE *out)
{
	char *place = stage_place(pipeline, stage);
	fprintf(out, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"6\"/>\n", left, MARGIN, BOX,
	        HEAD + height);
	put_text(left + BOX / 2, MARGIN + TEXT_LINE, stage_name(stage), WIDEST_PLACE, out);
	put_text(left + BOX / 2, MARGIN + 2 * TEXT_LINE, place, WIDEST_PLACE, out);
	put_text(left + BOX / 2, MARGIN + 3 * TEXT_LINE, stage_workers(stage).text, WIDEST_PLACE, out);
	put_processes(stage, left, MARGIN + HEAD + height / 2, out);
	free(place);
}

void network_write_svg(const struct pipeline *pipeline, const struct network *network, FILE *out)
{
	int height = 0, width = 2 * MARGIN + (int)network->count * (BOX + GAP) - GAP;
	for (unsigned at = 0; at < network->count; at++)
		height = ph_max(height, drawn_workers(&network->stages[at]) * WORKER + MARGIN);
	fprintf(out,
	        "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"%d\" viewBox=\"0 0 %d %d\" "
	        "fill=\"none\" "
	        "stroke=\"currentColor\" font-family=\"monospace\" font-size=\"12\" text-anchor=\"middle\">\n"
	        "<title>A process network on %u cores</title>\n",
	        width, width, 2 * MARGIN + HEAD + height, pipeline->cores);
	for (unsigned at = 0; at < network->count; at++) {
		int left = MARGIN + (int)at * (BOX + GAP), middle = MARGIN + HEAD + height / 2;
		put_stage(pipeline, &network->stages[at], left, height, out);
		if (at + 1 == network->count)
			break;
		fprintf(out, "<path d=\"M%d %dh%dm-7 -4l7 4l-7 4\"/>\n", left + BOX, middle, GAP);
		put_text(left + BOX + GAP / 2, middle - MARGIN, network->stages[at].output ?: "", WIDEST_NAME,
		         out);
	}
	fputs("</svg>\n", out);
}
