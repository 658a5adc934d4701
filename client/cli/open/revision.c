/* One revision as `env get` and `env diff` read it: no provider runs. */
#include "client/cli/open/open.h"

/* Checks rights without using them, so that the audit log shows no refusal of something that nobody
 * tried. */
static bool has_rights(const struct esc_client *client, const struct esc_name *name,
		       enum esc_rights rights) {
	return esc_client_describe(client, name, rights, NULL, NULL, NULL) == 0;
}

static int fail_with_hint(struct esc_err *err, int rc, const char *hint) {
	const struct esc_err cause = *err;
	esc_err_clear(err);
	return esc_fail(err, rc, "%s; %s", cause.msg, hint);
}

int esc_revision_view_read(const struct esc_client *client, struct esc_cli *cli,
			   struct esc_view_parts wanted, struct esc_revision_view *shown,
			   struct esc_err *err) {
	const struct esc_name *name = &shown->ref.name;
	if (wanted.definition) {
		struct esc_stored stored;
		const struct esc_definition_args args = { .ref = shown->ref,
							  .decrypt = wanted.decrypted };
		int rc = ESC_CALL(client->conn, esc_definition_op, &args, &stored,
				  .arena = &cli->arena, .err = err);
		if (rc == -EACCES && wanted.values && has_rights(client, name, ESC_MAY_OPEN))
			return fail_with_hint(err, rc, "choose a format, to see only the values");
		if (rc != 0)
			return rc;
		shown->definition = stored.text;
		shown->ref.version = (struct esc_version){ stored.env.revision };
	}
	if (!wanted.values)
		return 0;
	int rc = ESC_CLI_CALL(cli, client->conn, esc_check_op, &shown->ref, &shown->values, err);
	if ((rc == -EACCES || rc == -EBADMSG) && has_rights(client, name, ESC_READ))
		return fail_with_hint(err, rc, "--definition shows the text alone");
	return rc;
}

struct esc_str esc_decrypted_if_allowed(const struct esc_client *client, const struct esc_ref *ref,
					struct esc_arena *arena) {
	struct esc_stored stored;
	const struct esc_definition_args args = { .ref = *ref, .decrypt = true };
	if (has_rights(client, &ref->name, ESC_MAY_SAVE) &&
	    ESC_CALL(client->conn, esc_definition_op, &args, &stored, .arena = arena) == 0)
		return stored.text;
	return ESC_STR("");
}
