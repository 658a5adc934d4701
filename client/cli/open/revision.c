#include "client/cli/open/revision.h"

/* Asks first, so that the audit log shows no refusal of something that nobody tried. */
static bool may(const struct esc_client *client, const struct esc_name *name,
		enum esc_rights rights) {
	ESC_ARENA(scratch);
	return ESC_ASK(client->conn, describe, name, rights, &scratch, &(struct esc_record){ 0 },
		       &(struct esc_err){ 0 }) == 0;
}

static int advise(struct esc_err *err, int rc, const char *advice) {
	const struct esc_err cause = *err;
	esc_err_clear(err);
	return esc_fail(err, rc, "%s; %s", cause.msg, advice);
}

int esc_shown_read(const struct esc_client *client, struct esc_cli *cli, struct esc_wanted wanted,
		   struct esc_shown *shown, struct esc_err *err) {
	const struct esc_name *name = &shown->ref.name;
	if (wanted.definition) {
		struct esc_stored stored;
		int rc = ESC_ASK(client->conn, definition, &shown->ref, wanted.decrypted,
				 &cli->arena, &stored, err);
		if (rc == -EACCES && wanted.values && may(client, name, ESC_MAY_OPEN))
			return advise(err, rc, "choose a format, to see only the values");
		if (rc != 0)
			return rc;
		shown->definition = stored.text;
		shown->ref.version = (struct esc_version){ stored.base.revision };
	}
	if (!wanted.values)
		return 0;
	int rc = ESC_ASK(client->conn, check, &shown->ref, (struct esc_deadline){ 0 }, &cli->arena,
			 &shown->values, &cli->diagnostics, err);
	if ((rc == -EACCES || rc == -EBADMSG) && may(client, name, ESC_READ))
		return advise(err, rc, "--definition shows the text alone");
	return rc;
}

struct esc_str esc_decrypted_if_allowed(const struct esc_client *client, const struct esc_ref *ref,
					struct esc_arena *arena) {
	struct esc_stored stored;
	if (may(client, &ref->name, ESC_MAY_SAVE) &&
	    ESC_ASK(client->conn, definition, ref, true, arena, &stored, &(struct esc_err){ 0 }) ==
		    0)
		return stored.text;
	return ESC_STR("");
}
