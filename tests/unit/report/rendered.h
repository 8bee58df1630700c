// tests/unit/report/rendered.h: a finished analysis's reports as strings, which the caller frees.
#pragma once

#include "analysis/analysis.h"
#include "report/report.h"
#include "tests/unit/events/stream.h"

/** The text report, or JSON if `style` is NULL. */
static inline char *rendered(struct analysis *analysis, const struct text_style *style)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	const struct findings *findings = analysis_finish(analysis);
	assert_null(style ? report_text(findings, style, out) : report_json(findings, out));
	fclose(out);
	return text;
}

/** Ten elements written upward, then read downward. */
static inline struct stream emit_fill_then_reverse(struct analysis *analysis, const char *name)
{
	struct stream stream = stream_start(analysis_sink(analysis));
	uint32_t array = emit_array(&stream, name, 4, 10);
	emit_sweep(&stream, array, emit_site(&stream, DIRECTION_WRITE, 4, 6), 0, 4, 10);
	emit_sweep(&stream, array, emit_site(&stream, DIRECTION_READ, 4, 8), 36, -4, 10);
	return stream;
}
