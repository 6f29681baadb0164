/* Why a start does not use an archive. */
#include "analysis/plan/start_findings.h"

static const char *consequence(const struct scenario *scenario)
{
	if (scenario->start.cds.config.required || scenario->start.refused > 0)
		return "";
	return scenario->start.cds.base ? " The JVM silently maps the base archive alone."
					: " The JVM silently goes on without CDS.";
}

struct finding *judge_mismatch(const struct scenario *scenario, const struct mismatch *mismatch,
			       const char *sequel, struct findings *findings)
{
	static const enum finding_id ids[] = {
		[LOSS_ARCHIVE] = FINDING_ARCHIVE_REJECTED,
		[LOSS_APP_CLASSES] = FINDING_APP_CLASSES_UNUSED,
		[LOSS_HEAP_OBJECTS] = FINDING_HEAP_OBJECTS_UNUSABLE,
		[LOSS_AOT_CODE] = FINDING_AOT_CODE_UNUSABLE,
		[LOSS_UNNOTICED] = FINDING_STALE_CLASSES,
	};
	struct finding *finding = findings_add(findings, ids[mismatch->loss], "%s %s.%s",
					       mismatch->archive->name, mismatch->clause, sequel);

	if (mismatch->remedy)
		finding_set_fix(finding, "%s", mismatch->remedy);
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
	if (file->location)
		finding_blame(finding, &file->location->sysroot, file->location->path);
}

void judge_archives(const struct scenario *scenario, struct findings *findings)
{
	const struct cds *cds = &scenario->start.cds;
	const struct flags *flags = &scenario->start.launch.flags;

	/* -Xshare:off alone says it all. Beside an archive, or as a side effect, it may surprise.
	 */
	if (cds->config.off_because && !cds->config.dumping &&
	    (cds->config.path || flags->share != SHARE_OFF)) {
		struct finding *finding = findings_add(findings, FINDING_CDS_OFF, "CDS is off: %s.",
						       cds->config.off_because);

		if (*cds->config.off_because == '-')
			finding_set_fix(finding, "remove that option");
	}
	if (cds->config.off_because)
		return;
	judge_unreadable(scenario, &scenario->archives.base, consequence(scenario), findings);
	judge_unreadable(scenario, &scenario->archives.top, consequence(scenario), findings);
	for_each_mismatch (mismatch, &cds->mismatches) {
		if (mismatch->loss == LOSS_ARCHIVE)
			judge_mismatch(scenario, mismatch, consequence(scenario), findings);
		else if (mismatch->loss == LOSS_AOT_CODE && cds->base &&
			 scenario->start.refused > 0)
			judge_mismatch(scenario, mismatch, "", findings);
	}
}
