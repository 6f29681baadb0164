/* A running process, through /proc. */
#include "observe/live/process.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "io/kernel_file.h"
#include "io/sysroot/path_list.h"
#include "observe/live/memory.h"

static struct label proc_path(unsigned pid, const char *file)
{
	return label_format("/proc/%u/%s", pid, file);
}

/* A process that has exited and is not yet reaped has an empty map, as has a kernel thread. */
static struct error *read_maps(struct memory *memory, unsigned pid)
{
	AUTO_ERROR struct error *error = maps_read(proc_path(pid, "maps").text, &memory->maps);

	if (!error)
		return NULL;
	if (error->number == ENOENT)
		return error_input("%s: there is no such process", memory->name);
	if (error->number == EACCES || error->number == EPERM)
		return error_input("%s: neither its memory nor its map may be read (%s): run "
				   "klassplan as the JVM's user, or with CAP_SYS_PTRACE",
				   memory->name, error->message);
	if (error->number && error->number != ESRCH)
		return error_input("%s", error->message);
	return error_input("%s: it has no memory: it has exited, or is a kernel thread",
			   memory->name);
}

/*
 * The map names files as the process's own mount namespace does. If klassplan is in the same
 * namespace, the paths hold for klassplan too, even if the process is under a chroot.
 */
static void locate_files(struct memory *memory, unsigned pid)
{
	AUTO_FREE char *file = mapping_file(memory->libjvm);

	memory->proc_root = proc_path(pid, "root");
	if (!sysroot_same_file(&sysroot_host, proc_path(pid, "ns/mnt").text, "/proc/self/ns/mnt"))
		memory->sysroot.root = memory->proc_root.text;
	memory->library = sysroot_locate(&memory->sysroot, file);
}

struct error *memory_open_process(struct memory *memory, unsigned pid)
{
	memory_init(memory, xformat("process %u", pid));
	memory->page_size = optional_of((uint64_t)sysconf(_SC_PAGESIZE));
	/* First, so that the map cannot be of an older process of that number. */
	int fd = open(proc_path(pid, "mem").text, O_RDONLY | O_CLOEXEC);
	int refusal = fd < 0 ? errno_unless_host_failed(memory->name) : 0;

	memory->fd = (struct optional){ fd >= 0, (uint64_t)fd };
	TRY(read_maps(memory, pid));
	TRY(memory_find_libjvm(memory));
	locate_files(memory, pid);
	if (refusal == ENOENT || refusal == ESRCH)
		return error_input("%s: it has exited", memory->name);
	if (refusal) {
		memory->denied =
			error_input("%s: its memory may not be read (%s: %s). That takes what a "
				    "debugger needs: CAP_SYS_PTRACE, or the JVM's user and a "
				    "kernel.yama.ptrace_scope of 0",
				    memory->name, proc_path(pid, "mem").text, strerror(refusal));
		return NULL;
	}
	memory->view.cpu = memory_libjvm_cpu(memory);
	TRY(memory_check(memory));
	return memory->view.cpu ? NULL
				: error_input("%s: there are no rules for its CPU", memory->name);
}

struct optional process_address_limit(unsigned pid)
{
	static const char key[] = "Max address space";
	AUTO_STRINGS struct strings lines = kernel_file_split(proc_path(pid, "limits").text, '\n');
	const char *soft = (strings_find(&lines, key) ?: key) + strlen(key);

	return (struct optional){ isdigit((unsigned char)soft[strspn(soft, " ")]),
				  strtoull(soft, NULL, 10) };
}

/* A file of NUL-terminated words. One that cannot be read has none. */
static struct words read_words(struct arena *arena, unsigned pid, const char *name)
{
	AUTO_STRINGS struct strings texts = kernel_file_split(proc_path(pid, name).text, '\0');

	return words_of(arena, &texts, NULL);
}

static char *read_link(unsigned pid, const char *link)
{
	return sysroot_read_link(&sysroot_host, proc_path(pid, link).text);
}

/* Files of options are read in the process's root. Under a chroot, `cwd` begins with `root`. */
struct error *process_command_line(unsigned pid, struct command_line *line)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct words args = read_words(&arena, pid, "cmdline");
	struct environment environment = { &arena, read_words(&arena, pid, "environ") };
	CLEANUP(launcher_deinit) struct launcher launcher;
	CLEANUP(input_cache_deinit) struct input_cache cache = { 0 };
	AUTO_FREE char *top = read_link(pid, "root"), *cwd = read_link(pid, "cwd");
	struct label root = proc_path(pid, "root");
	struct sysroot sysroot = { root.text, top && cwd ? after_prefix(cwd, top) ?: cwd : "/" };

	launcher_init(&launcher, &args, &environment, &sysroot);
	line->cache = &cache;
	return command_line_parse(&launcher, &sysroot, &(struct launch_jdk){ 0 }, line);
}

char *process_directory(unsigned pid)
{
	return read_link(pid, "cwd");
}
