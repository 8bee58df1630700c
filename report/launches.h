// report/launches.h: the OpenCL launches' part of the reports.
#pragma once

#include "report/json/value.h"
#include "report/text/page.h"

void put_launches(struct page *page, const struct launch_findings *launches);
/** Adds its members to the report's top object. */
void set_launches(json_t *report, const struct launch_findings *launches);
