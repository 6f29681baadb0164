#include "launch/run/jdk_copy.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/range.h"
#include "io/file.h"
#include "io/limits.h"
#include "io/sysroot/sysroot.h"

static FTS *open_walk(const char *path, int options)
{
	AUTO_FREE char *copy = xstrdup(path);

	return fts_open((char *[]){ copy, NULL }, options | FTS_NOCHDIR, NULL);
}

void folder_remove(const char *path)
{
	FTS *walk = open_walk(path, FTS_PHYSICAL | FTS_XDEV);

	for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
		if (entry->fts_info == FTS_D)
			chmod(entry->fts_path, 0700);
		else
			remove(entry->fts_path);
	}
	if (walk)
		fts_close(walk);
}

/* A failure of this host ends the program by exit(), wherever it shows. */
static const char *folder_in_use;

__attribute__((destructor)) static void remove_folder_in_use(void)
{
	if (folder_in_use)
		folder_remove(folder_in_use);
}

/* What lies beyond `most` bytes becomes a hole. */
static struct error *copy_file(const char *from, const char *to, mode_t mode, uint64_t most)
{
	CLEANUP(file_close) struct file source = FILE_CLOSED, target = FILE_CLOSED;

	TRY(file_open(&source, from));
	target.fd = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode | S_IWUSR);
	for (uint64_t left = min_u64(source.size, most); left;) {
		ssize_t count = target.fd < 0 ? -1 : sendfile(target.fd, source.fd, NULL, left);

		if (count < 0)
			return error_errno(to);
		left = count ? left - (uint64_t)count : 0;
	}
	return ftruncate(target.fd, (off_t)source.size) ? error_errno(to) : NULL;
}

/* Links are followed, since Debian's lead to /etc. What this user cannot read is left out. */
static struct error *copy_entry(const FTSENT *entry, const char *relative, const char *folder)
{
	AUTO_FREE char *to = xformat("%s%s", folder, relative);

	errno = entry->fts_errno;
	errno_unless_host_failed(entry->fts_path);
	if (entry->fts_info == FTS_D && *relative && strcmp(relative, "/bin") != 0)
		return mkdir(to, 0700) ? error_errno(to) : NULL;
	if (entry->fts_info != FTS_F || !strcmp(relative, "/bin/java") ||
	    sysroot_access(&sysroot_host, entry->fts_path, R_OK))
		return NULL;
	bool is_large = entry->fts_statp->st_size > LIMIT_COPIED_BYTES;

	/* A hollow libjvm.so keeps its ELF header, so that a tool maps it and is caught. */
	return copy_file(entry->fts_path, to, entry->fts_statp->st_mode & 0700,
			 is_large ? BUFSIZ : UINT64_MAX);
}

static struct error *copy_tree(const char *home, const char *folder)
{
	FTS *walk = open_walk(home, FTS_LOGICAL);
	struct error *error = NULL;

	if (!walk)
		return error_errno(home);
	for (const FTSENT *entry; !error && (entry = fts_read(walk));)
		error = copy_entry(entry, entry->fts_path + strlen(home), folder);
	fts_close(walk);
	return error;
}

/*
 * Scripts work out JAVA_HOME with `readlink -f`, which a copy keeps within the folder. On a noexec
 * mount only a link can be run.
 */
static struct error *place_stand_in(const char *folder)
{
	AUTO_FREE char *self = realpath("/proc/self/exe", NULL);
	AUTO_FREE char *bin = xformat("%s/bin", folder), *java = xformat("%s/java", bin);
	AUTO_FREE char *on_path = xformat("%s" JDK_COPY_ON_PATH, folder);
	AUTO_FREE char *link = xformat("%s/java", on_path);
	struct statvfs mount;

	if (!self)
		return error_errno("/proc/self/exe");
	if (statvfs(folder, &mount) || mkdir(bin, 0700) || mkdir(on_path, 0700) ||
	    symlink("../bin/java", link))
		return error_errno(folder);
	if (mount.f_flag & ST_NOEXEC)
		return symlink(self, java) ? error_errno(java) : NULL;
	return copy_file(self, java, 0700, UINT64_MAX);
}

struct error *jdk_copy_init(struct jdk_copy *copy, const char *home)
{
	const char *named = getenv("TMPDIR"), *temporary = named && *named ? named : P_tmpdir;
	AUTO_FREE char *absolute = file_real_path(temporary);
	AUTO_FREE char *path = xformat("%s/klassplan-jdk-XXXXXX", absolute ?: temporary);

	copy->path = NULL;
	if (strchr(path, ':'))
		return error_input("%s: a folder with a colon cannot be on PATH; set TMPDIR",
				   temporary);
	if (!mkdtemp(path))
		return error_errno(temporary);
	folder_in_use = copy->path = path;
	path = NULL;
	TRY(place_stand_in(copy->path));
	return home ? copy_tree(home, copy->path) : NULL;
}

void jdk_copy_deinit(struct jdk_copy *copy)
{
	remove_folder_in_use();
	folder_in_use = NULL;
	free(copy->path);
}
