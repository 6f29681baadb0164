/* The parts that reports of several commands share. */
#pragma once

#include "analysis/finding.h"
#include "model/layout.h"
#include "report/value.h"
#include "scenario/inputs.h"

/* A report with `schema`, `command` and `input`, which may be NULL. */
struct value *report_create(const char *command, const char *input)
	__attribute__((returns_nonnull));

/* `findings` and `assumptions`, with which every report ends. `assumptions` may be NULL. */
void report_finish(struct value *report, const struct findings *findings,
		   const struct strings *assumptions);

/* `image` and `container`, as far as they were named. */
void report_put_deployment(struct value *report, const struct inputs *inputs);

/* What findings_verdict() said of the report's findings. */
enum verdict report_verdict(const struct value *report);

/* How people are shown a finding's severity: "error", "unknown", "warning" or "note". */
const char *finding_grade(const struct value *finding);

/* `target`. What is not known becomes null: a feature or `page_size` of 0, a NULL pointer. */
void report_put_target(struct value *report, const struct target *target, uint64_t page_size);

/* `base`, `shift` and `bits` in `record`, all null unless `known`. */
void report_put_encoding(struct value *record, struct encoding encoding, bool known);

/* `decode` */
void report_put_decoder(struct value *report, const struct layout *layout);

/*
 * `layout`, `decode` and `vminfo`. With a NULL `layout`, the same keys are there and null. Returns
 * the list `vminfo`.
 */
struct value *report_put_layout(struct value *report, const struct layout *layout,
				const char *basis, const char *attempt);
