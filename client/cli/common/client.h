/* Opens the store that a command line names, and finds the environment that an operand names. The
 * settings live in the command's arena. */
#pragma once

#include "client/cli/common/io.h"
#include "client/config/client.h"
#include "core/service/env/save.h"

/* ESC_CALL() for a command: the result lives in its arena, and diagnostics are shown to the user.
 */
#define ESC_CLI_CALL(cli, conn, op, args, result, error)                                           \
	ESC_CALL(conn, op, args, result, .arena = &(cli)->arena,                                   \
		 .diagnostics = &(cli)->diagnostics, .err = (error))

int esc_settings_read(struct esc_cli *cli, struct esc_settings *ret, struct esc_err *err);
/* The store's `has_own_logins`, before it is opened. False if the settings cannot be read. */
bool esc_cli_store_has_own_logins(struct esc_cli *cli);
/* Reads the settings for a command that needs the store itself, and refuses a remote one. */
int esc_client_need_store(struct esc_cli *cli, struct esc_settings *ret, struct esc_err *err);

/* Reads the settings, and calls esc_client_start(). */
int esc_client_open(struct esc_client *client, struct esc_cli *cli, struct esc_err *err);
/* The same, but it refuses a remote store, and makes a missing one. */
int esc_client_open_store(struct esc_client *client, struct esc_cli *cli, struct esc_err *err);
/* Reads the settings, and calls esc_client_start_existing(). */
int esc_client_peek(struct esc_client *client, struct esc_cli *cli, struct esc_err *err);
/* The same, but it refuses a remote store. */
int esc_client_peek_store(struct esc_client *client, struct esc_cli *cli, struct esc_err *err);

/* Sets the client's `leases` and `offline` from flags that are named, and read, as a mount's
 * options are. The list ends with NULL. */
int esc_ttl_flags_read(const struct esc_cli *cli, const struct esc_flag_spec *const *flags,
		       struct esc_client *client, struct esc_err *err);

/* A reference is `[[ORG/]PROJECT/]ENV[@VERSION]`. The default org is the connection's, and `A/ENV`
 * may also mean `A/default/ENV`. */

/* Reads the first operand and, only if that is valid, opens the client. A command that may create
 * the environment sets client->may_make first. */
int esc_reference_open(struct esc_client *client, struct esc_cli *cli, struct esc_ref *ret,
		       struct esc_err *err);
/* The same, for a command that takes no version. */
int esc_reference_open_name(struct esc_client *client, struct esc_cli *cli, struct esc_name *ret,
			    struct esc_err *err);
/* The same, for a command that needs a version. */
int esc_reference_open_version(struct esc_client *client, struct esc_cli *cli, struct esc_ref *ret,
			       struct esc_err *err);
/* The same, for a command that also takes `ORG/` and `ORG/PROJECT/`. */
int esc_reference_open_any(struct esc_client *client, struct esc_cli *cli, struct esc_name *ret,
			   struct esc_err *err);
/* Reads a further reference, once the client is open. `@VERSION` alone is a version of `first`. */
int esc_reference_read(const struct esc_client *client, const char *text,
		       const struct esc_name *first, struct esc_ref *ret, struct esc_err *err);
/* As esc_reference_open_name(), but it asks the store nothing. `ret_other` takes the second meaning
 * of a two-part name, or the root. If that exists, call esc_reference_read() to choose. */
int esc_reference_open_unresolved(struct esc_client *client, struct esc_cli *cli,
				  struct esc_name *ret, struct esc_name *ret_other,
				  struct esc_err *err);

extern const struct esc_flag_spec esc_flag_allow_foreign;

/* ESC_FOREIGN_ALLOWED if the flag is given, and else `otherwise`. */
enum esc_foreign esc_cli_foreign(const struct esc_cli *cli, enum esc_foreign otherwise);
