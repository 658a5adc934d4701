/* escfs oidc ls, publish, pem and rotate. */
#include <sys/stat.h>

#include "client/cli/common/client.h"
#include "client/cli/print/print.h"
#include "client/os/files.h"
#include "client/os/report.h"
#include "core/service/oidc/keys.h"

static int make_parents(char *path, struct esc_err *err) {
	for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		if (mkdir(path, 0755) == 0 ? chmod(path, 0755) < 0 : errno != EEXIST)
			return esc_fail_errno(err, "cannot create %s", ESC_QUOTE_TEXT(path));
		*slash = '/';
	}
	return 0;
}

static int write_public_file(const char *base, const char *name, const struct esc_buf *text,
			     struct esc_err *err) {
	ESC_ARENA(arena);
	char *path = (char *)esc_arena_printf(&arena, "%s%s", base, name).ptr;
	int rc = arena.exhausted || text->failed ? esc_fail_memory(err) : make_parents(path, err);
	return rc < 0 ? rc : esc_replace_file(path, esc_buf_str(text), ESC_FILE_PUBLIC, err);
}

/* Writes the issuers' discovery and JWKS files, readable by anyone. Each file is replaced whole,
 * and others are left alone. */
static int export_issuers(const char *directory, const struct esc_issuers *issuers,
			  struct esc_err *err) {
	ESC_ARENA(arena);
	int rc = 0;
	for (enum esc_issuer i = 0; rc == 0 && i < ESC_ISSUER_COUNT; i++) {
		ESC_BUF(keys);
		ESC_BUF(discovery);
		const char *base =
			esc_arena_printf(&arena, "%s%s", directory, esc_issuer_suffix(i)).ptr;
		esc_discovery_write(&discovery, &issuers->of[i]);
		rc = arena.exhausted ? esc_fail_memory(err)
				     : esc_jwks_write(&keys, &issuers->of[i], err);
		if (rc == 0)
			rc = write_public_file(base, ESC_JWKS_PATH, &keys, err);
		if (rc == 0)
			rc = write_public_file(base, ESC_DISCOVERY_PATH, &discovery, err);
	}
	return rc;
}

static const struct esc_flag_spec v2_flag = {
	.name = "v2", .help = "those of fn::open::oidc, and not of the logins"
};
static const struct esc_flag_spec force_flag = {
	.name = "force", .help = "even if relying parties may not know the next keys"
};
static const struct esc_flag_spec revoke_flag = {
	.name = "revoke", .help = "drop every key at once, after a leak; all tokens stop working"
};

static void list_as_json(struct esc_buf *buf, struct esc_cli *cli,
			 const struct esc_issuers *issuers) {
	struct esc_json_writer out = { .buf = buf };
	esc_out_open_list(&out, "keys");
	for (const struct esc_issuer_keys *issuer = issuers->of;
	     issuer < issuers->of + ESC_ISSUER_COUNT; issuer++)
		for (size_t i = 0; i < issuer->count; i++) {
			esc_out_open(&out, NULL, '{');
			esc_out_str(&out, "issuer", issuer->url);
			esc_out_str(&out, "kid", esc_signing_key_id(&issuer->keys[i], &cli->arena));
			esc_out_text(&out, "role", esc_key_role_name(issuer->keys[i].role));
			esc_out_time(&out, "since", issuer->keys[i].since);
			esc_out_close(&out, '}');
		}
	esc_out_close_list(&out);
}

static void list_as_table(struct esc_buf *buf, struct esc_cli *cli,
			  const struct esc_issuers *issuers) {
	struct esc_table table = { .arena = &cli->arena,
				   .columns = {
					   { "ISSUER" }, { "KID" }, { "ROLE" }, { "SINCE" } } };
	for (const struct esc_issuer_keys *issuer = issuers->of;
	     issuer < issuers->of + ESC_ISSUER_COUNT; issuer++)
		for (size_t i = 0; i < issuer->count; i++) {
			const struct esc_author_stamp since = { issuer->keys[i].since };
			esc_table_add(&table, issuer->url);
			esc_table_add(&table, esc_signing_key_id(&issuer->keys[i], &cli->arena));
			esc_table_add(&table, esc_str_of(esc_key_role_name(issuer->keys[i].role)));
			esc_table_add(&table, esc_str_of(ESC_WHEN(cli, since)));
		}
	esc_table_write(buf, &table);
}

static int list(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_issuers issuers;
	int rc = esc_client_open(&client, cli, err);
	if (rc == 0)
		rc = ESC_CLI_CALL(cli, client.conn, esc_oidc_keys_op, NULL, &issuers, err);
	if (rc != 0)
		return rc;
	ESC_BUF(text);
	(cli->json ? list_as_json : list_as_table)(&text, cli, &issuers);
	return cli->arena.exhausted ? esc_fail_memory(err) : esc_print_buf(&text, err);
}

enum {
	PUBLISH_TRIES_MAX = 5
};

/* Returns the keys, with new ones for the roles that had none. New keys are put to use only once
 * they have been written to the directory, if there is one. */
static int publish_keys(struct esc_cli *cli, const char *directory, struct esc_issuers *ret,
			struct esc_err *err) {
	ESC_CLIENT(client);
	int rc = esc_client_peek(&client, cli, err);
	for (int tries = 1; rc == 0; tries++) {
		rc = ESC_CLI_CALL(cli, client.conn, esc_prepare_oidc_op, NULL, ret, err);
		if (rc == 0 && directory)
			rc = export_issuers(directory, ret, err);
		if (rc == 0)
			rc = ESC_CALL(client.conn, esc_publish_oidc_op, ret, NULL, .err = err);
		if (rc != -ESTALE || tries == PUBLISH_TRIES_MAX)
			break;
		esc_err_clear(err);
		rc = 0;
	}
	return rc;
}

static int publish(struct esc_cli *cli, struct esc_err *err) {
	const char *directory = cli->operands[0];
	struct esc_issuers issuers;
	int rc = directory[0] ? publish_keys(cli, directory, &issuers, err)
			      : esc_fail(err, ESC_USAGE, "DIR is empty; name a directory");
	if (rc != 0)
		return rc;
	const char *url = issuers.of[ESC_ISSUER_V1].url.ptr;
	if (!issuers.has_url)
		esc_report_warning("config.yaml sets no issuer, so these files and all tokens name "
				   "%s, which no relying party can fetch",
				   url);
	return esc_printf(err, "Published. Serve %s at %s\n", ESC_QUOTE_TEXT(directory), url);
}

static int print_pem(struct esc_cli *cli, struct esc_err *err) {
	struct esc_issuers issuers;
	int rc = publish_keys(cli, NULL, &issuers, err);
	if (rc != 0)
		return rc;
	ESC_BUF(text);
	esc_pem_write(&text,
		      &issuers.of[esc_cli_switch(cli, &v2_flag) ? ESC_ISSUER_V2 : ESC_ISSUER_V1]);
	return esc_print_buf(&text, err);
}

static int rotate(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	enum esc_oidc_rotation how = ESC_OIDC_WHEN_READY;
	if (esc_cli_switch(cli, &revoke_flag))
		how = ESC_OIDC_REVOKE;
	else if (esc_cli_switch(cli, &force_flag))
		how = ESC_OIDC_FORCE;
	int rc = esc_client_peek(&client, cli, err);
	if (rc == 0)
		rc = ESC_CALL(client.conn, esc_rotate_oidc_op, &how, NULL, .err = err);
	if (rc < 0)
		return rc;
	if (how != ESC_OIDC_REVOKE)
		return esc_printf(err, "Keys rotated. Publish again, to announce the next ones.\n");
	return esc_printf(err, "Keys revoked. Publish now: until then, relying parties trust the "
			       "old keys and refuse the new.\n");
}

const struct esc_command esc_oidc_commands[] = {
	{ .words = "oidc ls",
	  .alias = "oidc list",
	  .summary = "List the keys that sign OIDC tokens",
	  .run = list,
	  .flags = { &esc_flag_utc, &esc_flag_output } },
	{ .words = "oidc publish",
	  .operands = "DIR",
	  .summary = "Write the issuers' discovery and JWKS files",
	  .run = publish },
	{ .words = "oidc pem",
	  .summary = "Print the public keys as PEM",
	  .run = print_pem,
	  .flags = { &v2_flag } },
	{ .words = "oidc rotate",
	  .summary = "Start to sign with the next keys",
	  .run = rotate,
	  .flags = { &force_flag, &revoke_flag } },
	{ 0 },
};
