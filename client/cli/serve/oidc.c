/* escfs oidc ls, publish, pem and rotate. */
#include "client/cli/common/client.h"
#include "client/cli/common/io.h"
#include "client/cli/print/mark.h"
#include "client/cli/serve/oidc_export.h"
#include "client/os/report.h"
#include "core/service/oidc/discovery.h"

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
	struct esc_json_out out = { .buf = buf };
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
	int rc = json < 0 ? json : esc_client_open(&client, cli, NULL, err);
	if (rc == 0)
		rc = ESC_ASK(client.conn, oidc_keys, &cli->arena, &issuers, err);
	if (rc != 0)
		return rc;
	ESC_BUF(text);
	(json ? list_as_json : list_as_table)(&text, cli, &issuers);
	return cli->arena.exhausted ? esc_fail_memory(err) : esc_print_buf(&text, err);
}

struct publication {
	struct esc_cli *cli;
	struct esc_buf *output; /* printed once the keys are stored */
	const char *stand_in;   /* the URL in use, if none is configured */
};

static int to_directory(void *context, const struct esc_issuers *issuers, struct esc_err *err) {
	struct publication *publication = context;
	const char *directory = publication->cli->operands[0];
	struct esc_str url =
		esc_arena_copy(&publication->cli->arena, issuers->of[ESC_ISSUER_V1].url);
	publication->stand_in = issuers->has_url ? NULL : url.ptr;
	esc_buf_clear(publication->output);
	esc_buf_printf(publication->output, "Published. Serve %s at %s\n",
		       ESC_QUOTE_TEXT(directory), url.ptr);
	return esc_oidc_export_write(directory, issuers, err);
}

static int to_pem(void *context, const struct esc_issuers *issuers, struct esc_err *err) {
	const struct publication *publication = context;
	bool second = esc_cli_switch(publication->cli, &v2_flag);
	esc_buf_clear(publication->output);
	esc_pem_write(publication->output, &issuers->of[second ? ESC_ISSUER_V2 : ESC_ISSUER_V1]);
	return publication->output->failed ? esc_fail_memory(err) : 0;
}

static int publish_with(esc_oidc_publisher *publisher, struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	ESC_BUF(output);
	struct publication publication = { .cli = cli, .output = &output };
	int rc = esc_client_peek(&client, cli, err);
	if (rc == 0)
		rc = ESC_ASK(client.conn, publish_oidc, publisher, &publication, err);
	if (rc == 0 && publication.stand_in)
		esc_report_warning("config.yaml sets no issuer, so these files and all tokens name "
				   "%s, which no relying party can fetch",
				   publication.stand_in);
	return rc < 0 ? rc : esc_print_buf(&output, err);
}

static int publish(struct esc_cli *cli, struct esc_err *err) {
	return cli->operands[0][0] ? publish_with(to_directory, cli, err)
				   : esc_fail(err, ESC_USAGE, "DIR is empty; name a directory");
}

static int print_pem(struct esc_cli *cli, struct esc_err *err) {
	return publish_with(to_pem, cli, err);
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
		rc = ESC_ASK(client.conn, rotate_oidc, how, err);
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
