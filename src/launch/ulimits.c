#include "launch/ulimits.h"

#include <inttypes.h>
#include <string.h>
#include <sys/resource.h>

#include "base/number.h"

char *ulimits_of_this_process(void)
{
	static const struct {
		char letter;
		int resource;
		unsigned unit;
	} kinds[] = {
		{ 'd', RLIMIT_DATA, 1024 },  { 'f', RLIMIT_FSIZE, 512 }, { 'n', RLIMIT_NOFILE, 1 },
		{ 's', RLIMIT_STACK, 1024 }, { 't', RLIMIT_CPU, 1 },	 { 'u', RLIMIT_NPROC, 1 },
		{ 'v', RLIMIT_AS, 1024 },
	};
	AUTO_BUFFER struct buffer text = { 0 };

	for (size_t i = 0; i < ARRAY_LENGTH(kinds); i++) {
		struct rlimit limit;

		if (getrlimit(kinds[i].resource, &limit) || limit.rlim_cur == RLIM_INFINITY)
			buffer_format(&text, "%c=unlimited ", kinds[i].letter);
		else
			buffer_format(&text, "%c=%" PRIu64 " ", kinds[i].letter,
				      (uint64_t)limit.rlim_cur / kinds[i].unit);
	}
	return buffer_take(&text);
}

bool ulimits_set(struct arena *arena, struct process_state *process, char letter,
		 const struct word *value)
{
	uint64_t kib;

	*ARENA_APPEND(arena, process->limits, process->limit_count) =
		(struct process_limit){ letter, value };
	if (letter != 'v')
		return true;
	if (!strcmp(word_text(value), "unlimited"))
		process->address_limit = optional_of(UINT64_MAX);
	else if (succeeded(number_parse(word_text(value), &kib)) && kib < BIT(53))
		process->address_limit = optional_of(KIB(kib));
	else
		return false;
	return true;
}

void ulimits_apply(const char *text, struct arena *arena, struct process_state *process)
{
	AUTO_STRINGS struct strings settings = { 0 };

	strings_split(&settings, text, ' ');
	for (size_t i = 0; i < settings.count; i++) {
		const char *value = after_part(settings.items[i], "=");

		if (value)
			ulimits_set(arena, process, *settings.items[i],
				    word_of(arena, value, NULL));
	}
}
