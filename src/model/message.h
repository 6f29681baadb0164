/* What a starting JVM says, in its own words. */
#pragma once

#include "base/util.h"

enum message_kind {
	MESSAGE_WARNING, /* The start goes on. Every other kind ends it. */
	MESSAGE_BAD_FLAG,
	MESSAGE_UNKNOWN_FLAG, /* No release has it, or this JDK says that it has not. */
	MESSAGE_NO_HEAP,
	MESSAGE_NO_ARCHIVE,
	MESSAGE_ARCHIVE_TOO_LARGE,
};

struct message {
	enum message_kind kind;
	char *text;
	const char *remedy;		 /* A constant; NULL where the kind says enough. */
	const struct jvm_option *option; /* The one that it is about, or NULL. */
};

/* A zeroed list is empty. What is added to NULL is not kept. */
struct messages {
	struct message *items;
	size_t count;
};

void messages_deinit(struct messages *messages);

/*
 * Does nothing after a fatal message, as the JVM would have exited by then. Only unknown flags are
 * all kept, to spare the user a run for each.
 */
void messages_add_about(struct messages *messages, const struct jvm_option *option,
			enum message_kind kind, const char *remedy, const char *format, ...)
	PRINTF(5, 6);
#define messages_add(messages, ...) messages_add_about(messages, NULL, __VA_ARGS__)

void messages_add_all(struct messages *messages, const struct messages *more);

bool messages_mention(const struct messages *messages, const struct jvm_option *option);

/* The message that ends the start, or NULL. */
const struct message *messages_fatal(const struct messages *messages);
