/* The writers behind the table of report formats, one for each file. */
#pragma once

#include "report/report.h"
#include "report/summary.h"
#include "store/reader.h"

typedef int ReportWriter(const Inventory *inventory, const ReportOptions *options, FILE *out,
                         Error *error);

ReportWriter write_text_report;
ReportWriter write_json_report;
ReportWriter write_baseline_report;
ReportWriter write_output_report;

/* `survey` has passed `survey_read`. */
typedef int SurveyWriter(const json_t *survey, const ReportOptions *options, FILE *out,
                         Error *error);

SurveyWriter write_text_survey;
SurveyWriter write_json_survey;
SurveyWriter write_mutation_survey;

/* For the formats that tell of an inventory and of a survey alike. */
typedef int SummaryWriter(const Summary *summary, const ReportOptions *options, FILE *out,
                          Error *error);

SummaryWriter write_sarif_report;
SummaryWriter write_junit_report;
SummaryWriter write_markdown_report;
SummaryWriter write_html_report;
