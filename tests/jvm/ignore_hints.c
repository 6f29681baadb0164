/* Preload: a kernel that ignores the address in mmap() unless MAP_FIXED insists on it. */
extern long syscall(long, ...);
void *mmap(void *, unsigned long, int, int, int, long);
void *mmap64(void *, unsigned long, int, int, int, long) __attribute__((alias("mmap")));

void *mmap(void *address, unsigned long size, int protection, int flags, int fd, long offset)
{
	enum { X86_64_MMAP = 9, FIXED = 0x10, FIXED_NOREPLACE = 0x100000 };

	return (void *)syscall(X86_64_MMAP, flags & FIXED ? address : 0, size, (long)protection,
			       (long)(flags & ~FIXED_NOREPLACE), (long)fd, offset);
}
