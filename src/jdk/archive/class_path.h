/* Reads where classes could come from when an archive was dumped: its paths and module options. */
#pragma once

#include "jdk/archive/header.h"

/* `header` is sound. Call class_path_deinit() even if this fails. */
MUST_USE struct error *class_path_read(const struct file *file, const struct archive_header *header,
				       struct class_path *class_path);

/* `header` is sound, and of a static archive. The caller frees the values, even if this fails. */
MUST_USE struct error *module_options_read(const struct file *file,
					   const struct archive_header *header,
					   struct module_options *options);
