// report/json/functions.h: the profile's part of the JSON report.
#pragma once

#include "analysis/findings.h"
#include "report/json/value.h"

void set_functions(json_t *report, const struct findings *findings);
