/* The writers behind the table of report formats, one for each file. */
#pragma once

#include "inventory/reader.h"
#include "report/report.h"

typedef int ReportWriter(const Inventory *inventory, const ReportOptions *options, FILE *out,
                         Error *error);

ReportWriter write_text_report;
ReportWriter write_json_report;
