/* Why a start does not use an archive. */
#include "analysis/plan/mismatch.h"
#include "analysis/plan/start_findings.h"

static const char *consequence(const struct scenario *scenario)
{
	if (scenario->start.cds.config.required)
		return "";
	return scenario->start.cds.base ? " The JVM silently maps the base archive alone."
					: " The JVM silently goes on without CDS.";
}

static void judge_layer(const struct scenario *scenario, const struct archive_file *layer,
			mismatch_set mismatches, struct findings *findings)
{
	if (layer->error)
		finding_set_fix(findings_add(findings, FINDING_ARCHIVE_UNREADABLE, "%s.%s",
					     layer->error->message, consequence(scenario)),
				layer == &scenario->archives.base &&
						scenario->origin.base == ORIGIN_DEFAULT
					? "create it with java -Xshare:dump and this run's flags"
					: "correct the path, or dump the archive again");
	for (enum mismatch_kind kind = 0; kind < MISMATCH_COUNT; kind++) {
		CLEANUP(mismatch_text_deinit) struct mismatch_text text = { 0 };

		if (!(mismatches & BIT(kind)))
			continue;
		mismatch_describe(scenario, layer, kind, &text);
		finding_set_fix(findings_add(findings, FINDING_ARCHIVE_REJECTED, "%s %s.%s",
					     layer->path ?: "The default archive", text.message,
					     consequence(scenario)),
				"%s", text.fix);
	}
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
	judge_layer(scenario, &scenario->archives.base, cds->base_mismatches, findings);
	judge_layer(scenario, &scenario->archives.top, cds->top_mismatches, findings);
}
