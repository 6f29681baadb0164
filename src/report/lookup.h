/*
 * The report of `decode` and `encode`. Its results may be any number, so it is written in three
 * parts: a head, each result in turn, and a tail with the findings.
 */
#pragma once

#include <stdio.h>

#include "analysis/lookup/klass_lookup.h"
#include "report/common.h"

/* Up to and with `encoding`. */
struct value *lookup_head(const char *command, const char *input,
			  const struct klass_resolver *resolver) __attribute__((returns_nonnull));
struct value *lookup_result(const struct klass_lookup *lookup) __attribute__((returns_nonnull));

/* A format that writes each part as it comes. The tail is a record for report_finish(). */
struct lookup_writer {
	const char *format;
	void (*head)(FILE *out, const struct value *head);
	void (*result)(FILE *out, const struct value *result, bool first);
	void (*tail)(FILE *out, const struct value *tail);
};

/* Ends with a NULL `format`. */
extern const struct lookup_writer lookup_writers[];
