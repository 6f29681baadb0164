#include "io/sysroot/image/user.h"

#include "base/alloc.h"
#include "io/lines.h"

/* "name:password:id:...", where the fourth field is a user's group or a group's members. */
struct account {
	char *fields[6];
	uint32_t id;
};

static bool parse_id(const char *text, uint32_t *id)
{
	unsigned long long number = strtoull(text, NULL, 10);

	*id = (uint32_t)number;
	return is_digits(text) && number <= UINT32_MAX;
}

/* Like the runtimes, it passes over a line that it does not understand. */
static bool next_account(struct lines *lines, struct account *account)
{
	while (succeeded(lines_next(lines)) && lines->text) {
		char *rest = lines->text;

		for (size_t i = 0; i < ARRAY_LENGTH(account->fields); i++)
			account->fields[i] = strsep(&rest, ":");
		if (account->fields[3] && parse_id(account->fields[2], &account->id))
			return true;
	}
	return false;
}

static bool is_named(const struct account *account, const char *name)
{
	uint32_t id;

	return parse_id(name, &id) ? id == account->id : !strcmp(name, account->fields[0]);
}

static bool has_member(struct account *group, const char *login)
{
	for (char *rest = group->fields[3]; rest;) {
		if (!strcmp(strsep(&rest, ","), login))
			return true;
	}
	return false;
}

void user_add_group(struct user *user, uint32_t gid)
{
	*APPEND(user->groups, user->group_count) = gid;
}

/* Returns the login name, or NULL. A number that is not listed is a user too, of group 0. */
static char *read_passwd(const struct sysroot *sysroot, const char *name, struct user *user,
			 char **home)
{
	AUTO_FREE struct location *file = sysroot_locate(sysroot, "/etc/passwd");
	CLEANUP(lines_close) struct lines lines;
	struct account account;

	for (bool open = succeeded(lines_open_at(&lines, file));
	     open && next_account(&lines, &account);) {
		if (is_named(&account, name) && parse_id(account.fields[3], &user->gid)) {
			user->uid = account.id;
			*home = xstrdup(account.fields[5] ?: "/");
			return xstrdup(account.fields[0]);
		}
	}
	return NULL;
}

/* The OCI specification's "config.User": a group that is named replaces all of the user's own. */
struct error *user_look_up(const struct sysroot *sysroot, const char *name, struct user *user,
			   char **home)
{
	AUTO_FREE char *copy = xstrdup(name);
	char *group = copy;
	const char *who = strsep(&group, ":");

	*user = (struct user){ 0 };
	AUTO_FREE char *login = read_passwd(sysroot, *who ? who : "0", user, home);
	AUTO_FREE struct location *file = sysroot_locate(sysroot, "/etc/group");
	CLEANUP(lines_close) struct lines lines;
	bool open = succeeded(lines_open_at(&lines, file)), is_chosen = group && *group;
	struct account account;

	if (!login && *who && !parse_id(who, &user->uid))
		return error_input("its user, %s, is not in its /etc/passwd", who);
	if (is_chosen && parse_id(group, &user->gid))
		return NULL;
	while (open && next_account(&lines, &account)) {
		if (is_chosen && is_named(&account, group)) {
			user->gid = account.id;
			return NULL;
		}
		if (!is_chosen && login && has_member(&account, login))
			user_add_group(user, account.id);
	}
	return is_chosen ? error_input("its group, %s, is not in its /etc/group", group) : NULL;
}
