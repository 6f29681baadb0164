/* Whether a launch uses the application's archive, and whether its image holds a better one. */
#include <string.h>

#include "analysis/check/context.h"
#include "base/alloc.h"
#include "io/sysroot/image/search.h"
#include "jdk/archive/symbol.h"

/* The JDK's own archives record only lib/modules. */
static bool records_jars(const struct archive_file *file)
{
	return file->class_path.count > 1;
}

bool is_default_archive(const struct scenario *scenario, const struct archive_file *file)
{
	if (!file->location)
		return !scenario->request->archive_size.set;
	/* An application may have been dumped over the JDK's own archive. */
	if (records_jars(file))
		return false;
	if (file == &scenario->archives.base && scenario->origin.base == ORIGIN_DEFAULT)
		return true;
	AUTO_FREE struct location *real = location_resolve(file->location);
	AUTO_FREE struct location *directory = location_parent(real ?: file->location);
	AUTO_FREE struct location *library = location_join(directory, "libjvm.so");

	return file != &scenario->archives.top &&
	       after_prefix(basename(file->location->path), "classes") &&
	       location_find(library).exists;
}

static bool is_application_class(const struct klass *klass, const void *unused)
{
	(void)unused;
	return *klass->symbol != '[' && !symbol_may_be_of_jdk(klass->symbol, klass->symbol_length);
}

/*
 * max_used_path_index is the quick answer. It is 0 in the AOT caches of JDK 25, and says nothing of
 * custom loaders, so otherwise the names of the classes decide.
 */
static enum tristate holds_application(struct archive_set *archives)
{
	const struct archive_file *highest = archive_set_highest(archives);
	bool found;

	if (!archive_file_archive(highest) || !highest->class_path.count)
		return TRI_UNKNOWN;
	if (highest->class_path.last_used)
		return TRI_YES;
	if (!archive_file_archive(&archives->base) ||
	    !succeeded(archive_set_search(archives, is_application_class, NULL, &found)))
		return TRI_UNKNOWN;
	return tristate_of(found);
}

/* The usual cause: the variable that names the archive was replaced, or is never expanded. */
static void name_variable(struct finding *finding, const struct scenario *scenario,
			  const char *path)
{
	const struct words *variables = &scenario->deployment->variables.entries;

	for (size_t i = 0; i < variables->count; i++) {
		const char *text = word_text(variables->items[i]);
		size_t length = strcspn(text, "=");

		if (!strstr(text, "-XX:") || !strstr(text, basename(path)))
			continue;
		finding_append(finding, " %.*s names it, but that value does not reach the JVM.",
			       (int)length, word_display(variables->items[i], length));
		return;
	}
}

static bool reports_unused_archive(struct check_context *context)
{
	/* Without the volumes and the user, which only hide an archive that is lost anyway. */
	const struct sysroot image = { .root = "", .image = context->sysroot->image };
	bool sees_all = check_has_all_options(context);
	AUTO_STRINGS struct strings paths = { 0 };

	if (!image.image || context->request->archive || !context->line->program)
		return false;
	layers_find_archives(image.image, &paths);
	for (size_t i = 0; i < paths.count; i++) {
		AUTO_ARCHIVE_SET struct archive_set found = { 0 };

		archive_set_open(&found, &image, paths.items[i]);
		archive_set_read_tables(&found, false);
		const struct cds_archive *archive =
			archive_file_archive(archive_set_highest(&found));

		/* A recording for -XX:AOTMode=create is nothing that a run could use. */
		if (!archive || archive->kind == ARCHIVE_AOT_CONFIGURATION ||
		    !records_jars(archive_set_highest(&found)) ||
		    holds_application(&found) != TRI_YES)
			continue;
		struct finding *finding = findings_add(
			context->findings,
			sees_all ? FINDING_ARCHIVE_NOT_USED : FINDING_OPTION_NOT_SEEN,
			"The image holds %s, which has classes of an application, but the launch "
			"does not use it%s.",
			paths.items[i],
			sees_all ? "" : ", unless an option that is not known names it");

		name_variable(finding, context->scenario, paths.items[i]);
		finding_set_fix(finding,
				"add -XX:%s=%s to the java command, before the main class or -jar",
				archive->aot_linked == TRI_YES ? "AOTCache" : "SharedArchiveFile",
				paths.items[i]);
		return true;
	}
	return false;
}

/* Whether the word has an option that names an archive which is missing or cannot be read. */
static bool names_broken_archive(const struct check_context *context, const struct word *word)
{
	const char *text = word_text(word);
	const char *value =
		after_part(text, "-XX:SharedArchiveFile=") ?: after_part(text, "-XX:AOTCache=");
	AUTO_FREE char *path = value ? xstrndup(value, strcspn(value, " \t")) : NULL;
	AUTO_ARCHIVE_SET struct archive_set named = { 0 };

	if (!path || strpbrk(path, "$\"'"))
		return false;
	archive_set_open(&named, context->sysroot, path);
	return !archive_file_archive(archive_set_highest(&named));
}

static bool any_names_broken_archive(const struct check_context *context, const struct words *words)
{
	for (size_t i = 0; i < words->count; i++) {
		if (names_broken_archive(context, words->items[i]))
			return true;
	}
	return false;
}

/* With this option the JVM itself writes the archive, so an image need not hold one. */
static bool creates_archive(const struct words *words)
{
	for (size_t i = 0; i < words->count; i++) {
		if (strstr(word_text(words->items[i]), "-XX:+AutoCreateSharedArchive"))
			return true;
	}
	return false;
}

/* What the platform replaced, though the image names its archive there; or NULL. */
static const char *replaced_naming(struct check_context *context)
{
	const struct deployment *deployment = context->scenario->deployment;
	const struct image_config *image = &deployment->inputs->config;

	if (creates_archive(&image->variables) || creates_archive(&image->entrypoint) ||
	    creates_archive(&image->cmd))
		return NULL;
	for (size_t i = 0; i < image->variables.count; i++) {
		const struct word *entry = image->variables.items[i];
		size_t length = strcspn(word_text(entry), "=");
		const struct word *value = variable_table_get(
			&deployment->variables,
			check_text(context, "%.*s", (int)length, word_text(entry)));

		if (value && word_is_known(value) && names_broken_archive(context, entry) &&
		    !names_broken_archive(context, value))
			return check_text(context, "%.*s", (int)length,
					  word_display(entry, length));
	}
	if (deployment->pod.command.count && any_names_broken_archive(context, &image->entrypoint))
		return "ENTRYPOINT";
	if (deployment->cmd.items != image->cmd.items &&
	    any_names_broken_archive(context, &image->cmd))
		return "CMD";
	return NULL;
}

/* Two faults can hide each other: the archive is missing or damaged, and its option is replaced. */
static bool reports_lost_archive(struct check_context *context)
{
	if (!context->sysroot->image || context->request->archive ||
	    context->scenario->launch_archive)
		return false;
	const char *where = replaced_naming(context);

	if (where)
		check_add(context, FINDING_ARCHIVE_NOT_USED,
			  "put a sound archive into the image, and keep its option in the launch",
			  "The image's own %s names an archive that is missing or damaged, and the "
			  "launch replaces %s.",
			  where, where);
	return where;
}

void check_app_archive(struct check_context *context)
{
	const struct scenario *scenario = context->scenario;
	bool required = context->options->team.requires_app_archive;
	/* An operand stands for the archive of a launch, but makes no launch name one. */
	bool unnamed = scenario->request->archive && context->run->knows_command &&
		       !scenario->launch_archive;
	bool is_default =
		is_default_archive(scenario, context->highest) && !scenario->hidden_archive;

	if (!required && !context->line->program)
		return;
	if (context->start->cds.config.off_because) {
		if (required)
			check_skip(context, "CDS is off");
		return;
	}
	bool is_bare = !is_default && holds_application(context->archives) == TRI_NO;

	if ((is_default || is_bare) && launch_purpose(&context->start->launch) == PURPOSE_USE &&
	    (reports_unused_archive(context) || reports_lost_archive(context)))
		return;
	if (is_bare)
		check_add(context, required ? FINDING_NO_APP_ARCHIVE : FINDING_NO_APP_CLASSES,
			  "dump it from a training run of the application that gets as far as main",
			  "%s holds only the JDK's classes, and none of the application.",
			  file_display_name(context->highest->path));
	else if (required && is_default && !check_has_all_options(context))
		check_add(context, FINDING_OPTION_NOT_SEEN,
			  "name it in the java command, or give the options that are not known",
			  "--require-app-archive asks for an archive, and no known option names "
			  "one.");
	else if (required && (unnamed || is_default))
		check_add(context, FINDING_NO_APP_ARCHIVE,
			  "name an archive that exists with -XX:AOTCache or -XX:SharedArchiveFile, "
			  "before the main class or -jar",
			  "The launch uses no archive but the JDK's own, and --require-app-archive "
			  "asks for one.");
	else if (required || !is_default)
		check_pass(context, "the launch has an archive of its own");
}
