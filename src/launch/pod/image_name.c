/* Whether a manifest's `image` is the saved one. CI often retags and mirrors an image. */
#include "launch/pod/reading.h"

/* "team/app" of "registry:5000/team/app:1@sha256:...". The caller frees it. */
static char *repository_of(const char *reference, const char **tag)
{
	size_t first = strcspn(reference, "/");
	bool has_registry = reference[first] && (strcspn(reference, ".:") < first ||
						 after_prefix(reference, "localhost/"));
	const char *path = has_registry ? reference + first + 1 : reference;

	path = after_prefix(path, "library/") ?: path;
	size_t length = strcspn(path, ":@");

	*tag = path[length] ? path + length : ":latest";
	return xformat("/%.*s", (int)length, path);
}

enum image_fit image_fit(const char *saved, const char *reference)
{
	const char *saved_tag, *tag;
	AUTO_FREE char *saved_path = repository_of(saved, &saved_tag);
	AUTO_FREE char *path = repository_of(reference, &tag);
	size_t tag_length = strcspn(tag, "@");

	if (!*saved || !(has_suffix(path, saved_path) || has_suffix(saved_path, path)))
		return FIT_ANY;
	/* A digest alone may well be that of the saved image. */
	if (!tag_length ||
	    (tag_length == strcspn(saved_tag, "@") && !strncmp(tag, saved_tag, tag_length)))
		return FIT_TAG;
	return FIT_REPOSITORY;
}

bool image_is_named(const char *saved)
{
	return strpbrk(saved, ":/");
}
