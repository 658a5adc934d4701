/* escfs oidc ls, publish, pem and rotate. */
#include "client/cli/common/client.h"
#include "client/cli/common/io.h"
#include "client/cli/print/stamp.h"
#include "client/cli/serve/oidc_export.h"
#include "client/os/report.h"
#include "core/service/oidc/keys.h"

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
	for (const struct esc_issuer_keys *it = issuers->of; it < issuers->of + ESC_ISSUER_COUNT;
	     it++)
		for (size_t i = 0; i < it->count; i++) {
			esc_out_open(&out, NULL, '{');
			esc_out_str(&out, "issuer", it->url);
			esc_out_str(&out, "kid", esc_signing_key_id(&it->keys[i], &cli->arena));
			esc_out_text(&out, "role", esc_key_role_name(it->keys[i].role));
			esc_out_time(&out, "since", it->keys[i].since);
			esc_out_close(&out, '}');
		}
	esc_out_close_list(&out);
}

static void list_as_table(struct esc_buf *buf, struct esc_cli *cli,
			  const struct esc_issuers *issuers) {
	struct esc_table table = { .arena = &cli->arena,
				   .columns = {
					   { "ISSUER" }, { "KID" }, { "ROLE" }, { "SINCE" } } };
	for (const struct esc_issuer_keys *it = issuers->of; it < issuers->of + ESC_ISSUER_COUNT;
	     it++)
		for (size_t i = 0; i < it->count; i++) {
			const struct esc_author_stamp since = { it->keys[i].since };
			esc_table_add(&table, it->url);
			esc_table_add(&table, esc_signing_key_id(&it->keys[i], &cli->arena));
			esc_table_add(&table, esc_str_of(esc_key_role_name(it->keys[i].role)));
			esc_table_add(&table, esc_str_of(ESC_WHEN(cli, since)));
		}
	esc_table_write(buf, &table);
}

static int list(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_issuers issuers;
	int json = esc_wants_json(cli, err);
	int rc = json < 0 ? json : esc_client_open(&client, cli, err);
	if (rc == 0)
		rc = ESC_CALL(client.conn, esc_oidc_keys_op, NULL, &issuers, .arena = &cli->arena,
			      .err = err);
	if (rc != 0)
		return rc;
	ESC_BUF(text);
	(json ? list_as_json : list_as_table)(&text, cli, &issuers);
	return cli->arena.exhausted ? esc_fail_memory(err) : esc_print_buf(&text, err);
}

enum {
	PUBLISH_TRIES_MAX = 5
};

/* Gives the keys, with new ones for the roles that had none. They are put to use only once they
 * have been written to the directory, if there is one. */
static int publish_keys(struct esc_cli *cli, const char *directory, struct esc_issuers *ret,
			struct esc_err *err) {
	ESC_CLIENT(client);
	int rc = esc_client_peek(&client, cli, err);
	for (int tries = 1; rc == 0; tries++) {
		rc = ESC_CALL(client.conn, esc_prepare_oidc_op, NULL, ret, .arena = &cli->arena,
			      .err = err);
		if (rc == 0 && directory)
			rc = esc_oidc_export_write(directory, ret, err);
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
	return esc_print(esc_arena_printf(&cli->arena, "Published. Serve %s at %s\n",
					  ESC_QUOTE_TEXT(directory), url),
			 err);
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
	return esc_print(
		how == ESC_OIDC_REVOKE
			? ESC_STR("Keys revoked. Publish now: until then, relying parties "
				  "trust the old keys and refuse the new.\n")
			: ESC_STR("Keys rotated. Publish again, to announce the next ones.\n"),
		err);
}

const struct esc_command esc_oidc_commands[] = {
	{ .words = "oidc ls",
	  .alias = "oidc list",
	  .operands = "",
	  .summary = "List the keys that sign OIDC tokens",
	  .run = list,
	  .flags = { &esc_flag_utc, &esc_flag_output } },
	{ .words = "oidc publish",
	  .operands = "DIR",
	  .summary = "Write the issuers' discovery and JWKS files",
	  .run = publish },
	{ .words = "oidc pem",
	  .operands = "",
	  .summary = "Print the public keys as PEM",
	  .run = print_pem,
	  .flags = { &v2_flag } },
	{ .words = "oidc rotate",
	  .operands = "",
	  .summary = "Start to sign with the next keys",
	  .run = rotate,
	  .flags = { &force_flag, &revoke_flag } },
	{ 0 },
};
