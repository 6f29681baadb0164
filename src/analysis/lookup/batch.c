#include "analysis/lookup/batch.h"

#include <inttypes.h>
#include <string.h>

#include "base/alloc.h"
#include "io/lines.h"
#include "io/pasted.h"

/* Each result names its fault, so only the first of them are also put into words. */
enum { WORDED_FAULTS = 10 };

/* One operand or line: its numbers, or else a class. */
struct values {
	struct pasted pasted;
	char *class_name;
};

static void values_deinit(struct values *values)
{
	pasted_deinit(&values->pasted);
	free(values->class_name);
}

static struct error *values_init(struct values *values, const struct lookup_batch *batch,
				 const char *text)
{
	*values = (struct values){ 0 };
	pasted_scan(text, &values->pasted);
	if (!values->pasted.count && batch->takes_classes)
		values->class_name = pasted_class_name(text);
	if (values->pasted.count || values->class_name)
		return NULL;
	return error_usage("'%.60s' is not a number of at most 64 bits%s", text,
			   batch->takes_classes ? ", nor the name of a class" : "");
}

struct error *lookup_batch_check(const struct lookup_batch *batch, const char *text)
{
	CLEANUP(values_deinit) struct values values;

	return values_init(&values, batch, text);
}

struct error *lookup_batch_open(struct lookup_batch *batch,
				const struct klass_resolver_request *request)
{
	struct klass_resolver *resolver = &batch->resolver;

	TRY(klass_resolver_init(resolver, request));
	if (batch->reading == READ_MARK && resolver->has_encoding &&
	    resolver->encoding.bits != narrow_klass_bits(true))
		return error_usage("--as mark: only with compact headers is the ID in the mark "
				   "word, and %s has IDs of %u bits",
				   resolver->origin, resolver->encoding.bits);
	klass_resolver_findings(resolver, &batch->findings);
	return NULL;
}

void lookup_batch_deinit(struct lookup_batch *batch)
{
	findings_deinit(&batch->findings);
	klass_resolver_deinit(&batch->resolver);
}

/* Counts the fault, and returns whether it was among the first few, which become findings. */
static bool note_fault(struct lookup_batch *batch, const struct finding *fault)
{
	if (batch->faults[fault->id]++ >= WORDED_FAULTS)
		return false;
	findings_copy(&batch->findings, fault);
	return true;
}

/* `value` is NULL for a class that was not found. */
static struct error *look_up(struct lookup_batch *batch, const char *input, const uint64_t *value,
			     enum reading reading)
{
	CLEANUP(klass_lookup_deinit) struct klass_lookup lookup;

	if (value)
		TRY(klass_lookup_init(&lookup, &batch->resolver, input, *value, reading));
	else
		klass_lookup_init_missing(&lookup, &batch->resolver, input);
	if (lookup.findings.count)
		note_fault(batch, lookup.findings.items);
	if (batch->visit && !batch->visit(&lookup, batch->context))
		batch->visit = NULL;
	return NULL;
}

static struct error *take_values(struct lookup_batch *batch, const char *text,
				 const struct values *values)
{
	const struct pasted_number *numbers = values->pasted.numbers;
	AUTO_FREE uint64_t *addresses = NULL;
	size_t count;

	for (size_t i = 0; i < values->pasted.count; i++) {
		if (numbers[i].ambiguous && !batch->warned_of_digits)
			findings_add(
				&batch->findings, FINDING_AMBIGUOUS_NUMBER,
				"%s is read as hex, like all that zeros pad to 8 or 16 digits, "
				"but `klassplan remap` reads it as decimal; write 0x%" PRIx64
				", or for decimal %s",
				numbers[i].text, numbers[i].value,
				numbers[i].text + strspn(numbers[i].text, "0"));
		batch->warned_of_digits |= numbers[i].ambiguous;
		TRY(look_up(batch, numbers[i].text, &numbers[i].value, batch->reading));
	}
	if (!values->class_name)
		return NULL;
	TRY(klass_resolver_find(&batch->resolver, values->class_name, &addresses, &count));
	for (size_t i = 0; i < count; i++)
		TRY(look_up(batch, text, &addresses[i], READ_CLASS));
	return count ? NULL : look_up(batch, text, NULL, READ_CLASS);
}

/* Takes over `error`, which may be NULL. The run fails, but the later lines are still read. */
static void reject_line(struct lookup_batch *batch, struct error *error)
{
	if (error && note_fault(batch, &(struct finding){ FINDING_UNREADABLE_INPUT,
							  .message = error->message }))
		batch->complaints.take(error, batch->complaints.context);
	else
		error_destroy(error);
}

static struct error *take_standard_input(struct lookup_batch *batch)
{
	CLEANUP(lines_close) struct lines lines;

	TRY(lines_open(&lines, "-"));
	while (batch->visit) {
		TRY(lines_next(&lines));
		if (!lines.text)
			break;
		CLEANUP(values_deinit) struct values values;
		struct error *cause = values_init(&values, batch, lines.text);

		lines.begun |= !cause;
		if (!cause)
			TRY(take_values(batch, lines.text, &values));
		else if (pasted_is_noise(lines.text))
			error_destroy(cause);
		else
			reject_line(batch, lines_reject(&lines, cause));
	}
	reject_line(batch, lines_reject_lone_title(&lines));
	return NULL;
}

static struct error *take_operand(struct lookup_batch *batch, const char *text)
{
	CLEANUP(values_deinit) struct values values = { 0 };

	if (!strcmp(text, "-"))
		return take_standard_input(batch);
	return values_init(&values, batch, text) ?: take_values(batch, text, &values);
}

struct error *lookup_batch_run(struct lookup_batch *batch, const struct strings *operands,
			       lookup_visitor *visit, void *context)
{
	struct error *error = NULL;

	batch->visit = visit;
	batch->context = context;
	for (size_t i = 0; batch->resolver.has_encoding && !error && i < operands->count; i++)
		error = take_operand(batch, operands->items[i]);
	for (enum finding_id id = 0; id < FINDING_COUNT; id++) {
		if (batch->faults[id] > WORDED_FAULTS)
			findings_add(&batch->findings, id, "likewise for %" PRIu64 " more",
				     batch->faults[id] - WORDED_FAULTS);
	}
	return error;
}
