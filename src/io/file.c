#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/number.h"
#include "io/limits.h"

const char *file_display_name(const char *path)
{
	return strcmp(path, "-") ? path : "standard input";
}

/* Unlike read(), tee() tells an empty pipe from one without a writer and takes nothing out. */
static bool awaits_writer_in_vain(int fifo)
{
	int scratch[2];

	if (poll(&(struct pollfd){ fifo, POLLIN }, 1, LIMIT_FIFO_SECONDS * 1000))
		return false;
	if (pipe2(scratch, O_CLOEXEC))
		return errno_unless_host_failed("a pipe");
	bool in_vain = !tee(fifo, scratch[1], 1, SPLICE_F_NONBLOCK);

	close(scratch[0]);
	close(scratch[1]);
	return in_vain;
}

struct error *file_open_stream(const char *path, int *fd)
{
	struct stat status;

	if (!strcmp(path, "-")) {
		*fd = dup(STDIN_FILENO);
		return *fd < 0 ? error_errno(file_display_name(path)) : NULL;
	}
	*fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (*fd < 0 || fstat(*fd, &status) || (!S_ISREG(status.st_mode) && fcntl(*fd, F_SETFL, 0)))
		return error_errno(path);
	if (S_ISFIFO(status.st_mode) && awaits_writer_in_vain(*fd))
		return error_input("%s: a FIFO that nothing has opened for writing in %d seconds",
				   path, LIMIT_FIFO_SECONDS);
	return NULL;
}

/* Replaces a pipe by an anonymous file with its contents. */
static struct error *spool(struct file *file)
{
	CLEANUP(file_close) struct file pipe = *file;
	ssize_t count;

	file->fd = memfd_create("input", MFD_CLOEXEC);
	if (file->fd < 0)
		return error_errno(file->name);
	while ((count = splice(pipe.fd, NULL, file->fd, NULL, MIB(1), 0)) > 0) {
		file->size += (uint64_t)count;
		if (file->size > LIMIT_PIPED_BYTES)
			return error_input(
				"%s: over the limit of %s from a pipe: save it to a file first",
				file->name, size_label(LIMIT_PIPED_BYTES).text);
	}
	return count < 0 ? error_errno(file->name) : NULL;
}

struct error *file_open(struct file *file, const char *path)
{
	*file = (struct file){ .name = file_display_name(path) };
	return file_open_stream(path, &file->fd) ?: file_prepare(file);
}

struct error *file_prepare(struct file *file)
{
	struct stat status;

	if (fstat(file->fd, &status))
		return error_errno(file->name);
	if (S_ISDIR(status.st_mode)) {
		errno = EISDIR;
		return error_errno(file->name);
	}
	if (S_ISFIFO(status.st_mode))
		return spool(file);
	file->size = (uint64_t)status.st_size;
	return NULL;
}

void file_close(struct file *file)
{
	if (file->mapped)
		munmap((void *)(uintptr_t)file->mapped, file->size);
	if (file->fd >= 0)
		close(file->fd);
	*file = FILE_CLOSED;
}

struct error *file_read_at(const struct file *file, uint64_t offset, void *buffer, size_t *size)
{
	size_t wanted = offset < file->size ? min_u64(*size, file->size - offset) : 0;

	for (*size = 0; *size < wanted;) {
		ssize_t count = pread(file->fd, (char *)buffer + *size, wanted - *size,
				      (off_t)(offset + *size));

		if (count < 0)
			return error_errno(file->name);
		if (!count)
			return error_input("%s: the file shrank while it was read", file->name);
		*size += (size_t)count;
	}
	return NULL;
}

struct error *file_write_at(int fd, const char *name, const void *bytes, size_t size,
			    uint64_t offset)
{
	for (size_t done = 0; done < size;) {
		ssize_t count =
			pwrite(fd, (const char *)bytes + done, size - done, (off_t)(offset + done));

		if (count < 0)
			return error_errno(name);
		done += (size_t)count;
	}
	return NULL;
}

struct error *file_map(struct file *file)
{
	if (file->mapped)
		return NULL;
	if (file->size > PTRDIFF_MAX)
		return error_input("%s: too large for a 32-bit klassplan", file->name);
	void *bytes = mmap(NULL, file->size, PROT_READ, MAP_PRIVATE, file->fd, 0);

	if (bytes == MAP_FAILED)
		return error_errno(file->name);
	file->mapped = bytes;
	return NULL;
}

bool file_exists(const char *path)
{
	return !access(path, F_OK) || !errno_unless_host_failed(path);
}

char *file_real_path(const char *path)
{
	char *real = realpath(path, NULL);

	if (!real)
		errno_unless_host_failed(path);
	return real;
}
