#include "model/validation/validation.h"

#include <stdlib.h>

#include "base/alloc.h"

void mismatch_add(struct validator *validator, enum cds_test test, enum loss loss,
		  const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *clause = xvformat(format, args);
	va_end(args);
	*APPEND(validator->found->items, validator->found->count) =
		(struct mismatch){ test, loss, validator->archive, clause };
}

void mismatch_remedy(struct validator *validator, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	validator->found->items[validator->found->count - 1].remedy = xvformat(format, args);
	va_end(args);
}

void mismatches_deinit(struct mismatches *list)
{
	for (size_t i = 0; i < list->count; i++) {
		free(list->items[i].clause);
		free(list->items[i].remedy);
	}
	free(list->items);
	*list = (struct mismatches){ 0 };
}

const struct mismatch *mismatches_rejecting(const struct mismatches *list,
					    const struct archive *archive)
{
	for_each_mismatch (mismatch, list) {
		if (mismatch->archive == archive && mismatch->loss == LOSS_ARCHIVE)
			return mismatch;
	}
	return NULL;
}

bool mismatches_have(const struct mismatches *list, enum cds_test test)
{
	for_each_mismatch (mismatch, list) {
		if (mismatch->test == test)
			return true;
	}
	return false;
}

/* MetaspaceShared::open_static_archive(), open_dynamic_archive() and map_archive() */
void validate_archives(struct validator *validator)
{
	const struct cds_files *files = validator->files;
	const struct archive *layers[] = { files->base, files->top };

	for (size_t i = 0; i < ARRAY_LENGTH(layers); i++) {
		validator->archive = layers[i];
		if (!layers[i])
			continue;
		validate_header(validator);
		if (layers[i]->class_path)
			validate_paths(validator);
		if (!layers[i]->synthetic)
			validate_aot_contents(validator);
	}
}
