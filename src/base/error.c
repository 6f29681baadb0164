#include "base/error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"

static struct error *error_create(enum error_kind kind, char *message)
{
	struct error *error = xcalloc(1, sizeof(*error));

	error->kind = kind;
	error->message = message;
	return error;
}

struct error *error_input(const char *format, ...)
{
	return error_create(ERROR_INPUT, FORMATTED(format));
}

struct error *error_usage(const char *format, ...)
{
	return error_create(ERROR_USAGE, FORMATTED(format));
}

int errno_unless_host_failed(const char *path)
{
	static const int of_host[] = {
		EMFILE, ENFILE,	   EAGAIN,   ENOBUFS,	/* Descriptors, processes, buffers. */
		ENOSPC, EDQUOT,	   EFBIG,		/* Disk. */
		EIO,	EUCLEAN,   EBADMSG,  EREMOTEIO, /* A failing disk or file system. */
		ESTALE, ETIMEDOUT, ENOTCONN, ECONNABORTED, EHOSTDOWN, /* NFS, SMB and FUSE. */
	};

	if (errno == ENOMEM)
		allocated(NULL);
	for (size_t i = 0; i < ARRAY_LENGTH(of_host); i++) {
		if (errno != of_host[i])
			continue;
		fprintf(stderr, "klassplan: %s: %m (a failure of this host, not of the input)\n",
			path);
		exit(2);
	}
	return errno;
}

struct error *error_errno(const char *path)
{
	int number = errno_unless_host_failed(path);
	struct error *error = error_input("%s: %s", path, strerror(number));

	error->number = number;
	return error;
}

struct error *error_copy(const struct error *error)
{
	if (!error)
		return NULL;
	struct error *copy = error_create(error->kind, xstrdup(error->message));

	copy->number = error->number;
	return copy;
}

struct error *error_at(struct error *error, const char *format, ...)
{
	if (!error)
		return NULL;
	AUTO_FREE char *place = FORMATTED(format);

	text_replace(&error->message, xformat("%s: %s", place, error->message));
	return error;
}

void error_destroy(struct error *error)
{
	if (error)
		free(error->message);
	free(error);
}

void error_destroy_indirect(struct error **error)
{
	error_destroy(*error);
}

bool succeeded(struct error *error)
{
	bool success = !error;

	error_destroy(error);
	return success;
}
