/* The writers behind the table of report formats, one for each file. */
#pragma once

#include "report/options.h"
#include "report/summary.h"

void write_text_report(Run *run, const ReportOptions *options, FILE *out);
void write_text_survey(const Survey *survey, const ReportOptions *options, FILE *out);
int write_mutation_survey(const Survey *survey, FILE *out, Error *error);

/* For the formats that tell of a run and of a survey alike. */
typedef void SummaryWriter(const Summary *summary, const ReportOptions *options, FILE *out);

SummaryWriter write_sarif_report;
SummaryWriter write_junit_report;
SummaryWriter write_markdown_report;
SummaryWriter write_html_report;
