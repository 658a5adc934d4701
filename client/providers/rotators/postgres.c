/* fn::rotate::postgres: two users take turns, and the one that is not current gets a password. */
#include "client/providers/common/rotator.h"
#include "client/providers/rotators/role.h"
#include "core/lang/value/fields.h"
#include "core/service/rotation/journal.h"

enum {
	PASSWORD_LENGTH = 32,
	NAME_BYTES_MAX = 63, /* the server cuts a longer name, which could then be another's */
};

static bool are_equal(struct esc_str a, struct esc_str b) {
	return a.ptr && b.ptr && esc_str_eq(a, b);
}

static const char *validate_inputs(const struct esc_value *inputs) {
	struct esc_str first = esc_field_text(inputs, "rotateUsers.username1");
	struct esc_str second = esc_field_text(inputs, "rotateUsers.username2");
	struct esc_str manager = esc_field_text(inputs, "database.managingUser.username");
	const struct esc_str texts[] = { first, second, manager,
					 esc_field_text(inputs, "database.database"),
					 esc_field_text(inputs, "database.managingUser.password") };
	for (size_t i = 0; i < ESC_COUNT(texts); i++)
		if (texts[i].len && memchr(texts[i].ptr, '\0', texts[i].len))
			return "a name or a password cannot hold NUL";
	if (esc_field(inputs, "database.connector"))
		return "connector is not supported; the database must be reachable from the host "
		       "that rotates";
	struct esc_str mode = esc_field_text(inputs, "database.sslMode");
	if (esc_field(inputs, "database.caCertificate") && mode.ptr &&
	    !esc_str_starts(mode, "verify-"))
		return "caCertificate goes with the sslMode verify-ca or verify-full; the others "
		       "check no certificate";
	if (first.len > NAME_BYTES_MAX || second.len > NAME_BYTES_MAX)
		return "a user's name can have 63 bytes at most";
	if (are_equal(first, second))
		return "username1 and username2 must differ, so that one works while the other is "
		       "changed";
	if (are_equal(manager, first) || are_equal(manager, second))
		return "the managing user cannot be one of those that are rotated";
	return NULL;
}

static int rotate(struct esc_invocation *call, struct esc_err *err) {
	struct esc_str user = esc_field_text(call->inputs, "rotateUsers.username1");
	if (are_equal(user, esc_field_text(call->state, "current.username")))
		user = esc_field_text(call->inputs, "rotateUsers.username2");

	/* Reuse the password of an interrupted call, so that no harm is done if its statement
	 * still runs. */
	const struct esc_value *credential = esc_journal_memo(call);
	if (!are_equal(user, esc_field_text(credential, "username"))) {
		ESC_BUF(password);
		int rc = esc_random_text(&password, ESC_STR(ESC_LOWER ESC_UPPER ESC_DIGITS),
					 PASSWORD_LENGTH, err);
		if (rc < 0)
			return rc;
		credential = ESC_OBJECT_OF(
			call->arena, { "username", esc_plain_string(call->arena, user) },
			{ "password", esc_secret_string(call->arena, esc_buf_str(&password)) });
	}
	int rc = esc_journal_commit(call, credential, err);
	if (rc == 0)
		rc = esc_role_set_password(call, user, esc_field_text(credential, "password"), err);
	if (rc == 0)
		esc_state_advance(call, credential);
	return rc;
}

#define USER                                                                                       \
	SCHEMA_LOGIN(SCHEMA_NAMES("username", "password"), NAME_FIELD("username"),                 \
		     STRING_FIELD("password"))
#define DATABASE                                                                                   \
	SCHEMA_OBJECT_WITH(SCHEMA_ROTATE_ONLY("managingUser"),                                     \
			   SCHEMA_NAMES("host", "port", "database", "managingUser"),               \
			   SCHEMA_FIELD("host", SCHEMA_PATTERN("^[A-Za-z0-9_.:-]{1,253}$")),       \
			   SCHEMA_FIELD("port", SCHEMA_RANGE(1, 65535)), NAME_FIELD("database"),   \
			   SCHEMA_FIELD("managingUser", USER),                                     \
			   SCHEMA_FIELD("sslMode", "{\"enum\":" SCHEMA_NAMES(                      \
							   "disable", "prefer", "require",         \
							   "verify-ca", "verify-full") "}"),       \
			   STRING_FIELD("caCertificate"), SCHEMA_FIELD("connector", SCHEMA_ANY))
#define USERS                                                                                      \
	SCHEMA_OBJECT(SCHEMA_NAMES("username1", "username2"), NAME_FIELD("username1"),             \
		      NAME_FIELD("username2"))

const struct esc_provider esc_postgres_rotator = {
	.name = "postgres",
	.inputs = SCHEMA_OBJECT(SCHEMA_NAMES("database", "rotateUsers"),
				SCHEMA_FIELD("database", DATABASE),
				SCHEMA_FIELD("rotateUsers", USERS)),
	.state = SCHEMA_CURRENT_AND_PREVIOUS(USER),
	.outputs = SCHEMA_CURRENT_AND_PREVIOUS(USER),
	.rotate = rotate,
	.validate_inputs = validate_inputs,
};
