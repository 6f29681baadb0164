/* Why a start does not use an archive. */
#include "analysis/cds_tests.h"
#include "analysis/plan/start_findings.h"
#include "base/alloc.h"

static const char *consequence(const struct scenario *scenario)
{
	if (scenario->start.cds.config.required || scenario->start.refused > 0)
		return "";
	return scenario->start.cds.base ? " The JVM silently maps the base archive alone."
					: " The JVM silently goes on without CDS.";
}

/* Nobody needs telling of an option that is on the command line. */
static void cite_source(struct finding *finding, const struct jvm_option *option)
{
	if (!option || option->origin.source == SOURCE_COMMAND_LINE ||
	    option->origin.source == SOURCE_ARCHIVE || option->origin.source == SOURCE_JVM)
		return;
	AUTO_FREE char *source = option_origin_text(option);

	finding_append(finding, " %s comes from %s.", option->display, source);
}

/* The option that cds_config_init() gives as its reason, or NULL. */
static const struct jvm_option *option_against_cds(const struct start *start)
{
	const struct flags *flags = &start->launch.flags;
	const struct jvm_option *found = NULL;

	if (flags->share == SHARE_OFF || flags->share == SHARE_DUMP)
		return options_last(flags->options, OPTION_SHARE)
			       ?: flags->of[FLAG_USE_SHARING].option;
	for_each_option (option, flags->options)
		found = option->rule->bans == BANS_CDS ? option : found;
	return found ?: flags->of[FLAG_AOT_CACHE_OUTPUT].option ?: flags->of[FLAG_AOT_MODE].option;
}

void judge_cds_off(const struct start *start, struct findings *findings)
{
	const char *reason = start->cds.config.off_because;
	struct finding *finding = findings_add(findings, FINDING_CDS_OFF,
					       "CDS is off, so no archive is used: %s.", reason);

	cite_source(finding, option_against_cds(start));
	if (*reason == '-')
		finding_set_fix(finding, "remove that option");
}

void judge_operand(const struct scenario *scenario, struct findings *findings)
{
	if (!scenario->replaces_launch_archive)
		return;
	struct finding *finding = findings_add(findings, FINDING_OTHER_ARCHIVE,
					       "The launch names %s, which is not %s. This report "
					       "is on the latter, as if the JVM found it there.",
					       scenario->launch_archive->value,
					       file_display_name(scenario->request->archive));

	cite_source(finding, scenario->launch_archive);
	finding_set_fix(finding, "correct the flag; or name no archive before --, and the one that "
				 "the JVM opens is read");
}

struct finding *judge_mismatch(const struct scenario *scenario, const struct mismatch *mismatch,
			       enum finding_id id, const char *sequel, struct findings *findings)
{
	struct finding *finding = findings_add_with_fix(
		findings, id, mismatch->remedy ?: cds_tests[mismatch->test].fix, "%s %s.%s",
		mismatch->archive->name, mismatch->clause, sequel);

	cite_source(finding, mismatch->option);
	blame_mismatch(finding, scenario, mismatch);
	return finding;
}

void judge_unreadable(const struct scenario *scenario, const struct archive_file *file,
		      const char *sequel, struct findings *findings)
{
	if (!file->error)
		return;
	struct finding *finding = findings_add(findings, FINDING_ARCHIVE_UNREADABLE, "%s.%s",
					       file->error->message, sequel);

	if (file == &scenario->archives.base && scenario->origin.base == ORIGIN_DEFAULT)
		finding_set_fix(finding, "create it with java -Xshare:dump and this run's flags");
	else if (location_find(file->location).obstacle)
		finding_set_fix(finding, "mend the links and permissions on the way to it");
	else if (location_find(file->location).exists)
		finding_set_fix(finding, "name an archive, or dump this one again");
	else
		finding_set_fix(
			finding, "put the file there%s",
			scenario->sysroot.root ? "" : ", or name the image with --image or --root");
	if (scenario->origin.base != ORIGIN_DEFAULT || file == &scenario->archives.top)
		cite_source(finding, scenario->launch_archive);
	finding_blame_file(finding, file->location);
}

void judge_archives(const struct scenario *scenario, struct findings *findings)
{
	const struct cds *cds = &scenario->start.cds;
	const struct flags *flags = &scenario->start.launch.flags;

	/* A plain -Xshare:off needs no note; beside an archive, CDS being off may surprise. */
	if (cds->config.off_because && !cds->config.dumping &&
	    (cds->config.path || flags->share != SHARE_OFF))
		judge_cds_off(&scenario->start, findings);
	judge_operand(scenario, findings);
	if (cds->config.off_because)
		return;
	judge_unreadable(scenario, &scenario->archives.base, consequence(scenario), findings);
	judge_unreadable(scenario, &scenario->archives.top, consequence(scenario), findings);
	for_each_mismatch (mismatch, &cds->mismatches) {
		if (mismatch->loss == LOSS_ARCHIVE)
			judge_mismatch(scenario, mismatch, FINDING_ARCHIVE_REJECTED,
				       consequence(scenario), findings);
		else if (mismatch->loss == LOSS_CRASH && cds->base)
			judge_mismatch(scenario, mismatch, FINDING_AOT_CODE_CRASHES, "", findings);
		else if (mismatch->loss == LOSS_AOT_CODE && cds->base &&
			 scenario->start.refused > 0)
			judge_mismatch(scenario, mismatch, FINDING_AOT_CODE_UNUSABLE, "", findings);
	}
}
