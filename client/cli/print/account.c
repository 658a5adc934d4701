/* Users and groups, between the names that people use and the numbers that are stored. */
#include "client/cli/print/print.h"

#include <inttypes.h>
#include <pwd.h>
#include <stdio.h>

#include "client/remote/esc/author.h"
#include "core/base/utf8.h"

/* Users can choose their own full names, so none is trusted with the terminal. */
static struct esc_user_name printable_or(struct esc_str text, struct esc_user_name name) {
	if (text.len && text.len < sizeof(name.text) && esc_utf8_plain_length(text) != SIZE_MAX)
		snprintf(name.text, sizeof(name.text), "%.*s", (int)text.len, text.ptr);
	return name;
}

struct esc_user_name esc_account_name(enum esc_account_kind kind, uint32_t id) {
	struct esc_user_name number;
	snprintf(number.text, sizeof(number.text), "%" PRIu32, id);
	return printable_or(esc_str_of(esc_account_export(kind, id).text), number);
}

struct esc_user_name esc_account_full_name(uid_t uid) {
	struct esc_user_name login = esc_account_name(ESC_USER, uid);
	const char *given = esc_author_name(uid);
	if (given)
		return printable_or(esc_str_of(given), login);
	const struct passwd *user = getpwuid(uid);
	if (!user || !user->pw_gecos)
		return login;
	return printable_or((struct esc_str){ user->pw_gecos, strcspn(user->pw_gecos, ",") },
			    login);
}
