// report/report.h: findings as text for a person, and in other forms for programs. See docs/report.md.
// Each flushes the stream, and returns an error if it could not be written.
#pragma once

#include <stdio.h>

#include "analysis/findings.h"

struct text_style {
	unsigned width; // columns; 0 means 80
	bool unicode;   // the terminal takes UTF-8
	bool colour;
	bool all;         // every object in detail, rather than one screen
	bool by_function; // the functions and their callers, in place of the rest
};

struct ph_error *report_text(const struct findings *findings, const struct text_style *style, FILE *out);
struct ph_error *report_json(const struct findings *findings, FILE *out);
struct ph_error *report_sarif(const struct findings *findings, FILE *out);
struct ph_error *report_csv(const struct findings *findings, FILE *out);
