/* An environment as it is written on the command line: `[[ORG/]PROJECT/]ENV[@VERSION]`.
 * The default org is the desk's, and `A/ENV` may also mean `A/default/ENV`. */
#pragma once

#include "client/config/client.h"

enum esc_intent {
	ESC_TO_USE,
	ESC_TO_CREATE
};

/* Reads the first operand and, only if that is valid, opens the client. */
int esc_reference_open(struct esc_client *client, struct esc_cli *cli, enum esc_intent intent,
		       struct esc_ref *ret, struct esc_err *err);
/* The same, for a command that takes no version. */
int esc_reference_open_name(struct esc_client *client, struct esc_cli *cli, enum esc_intent intent,
			    struct esc_name *ret, struct esc_err *err);
/* The same, for a command that needs a version. */
int esc_reference_open_version(struct esc_client *client, struct esc_cli *cli, struct esc_ref *ret,
			       struct esc_err *err);
/* The same, for a command that also takes `ORG/` and `ORG/PROJECT/`. */
int esc_reference_open_any(struct esc_client *client, struct esc_cli *cli, struct esc_name *ret,
			   struct esc_err *err);
/* Reads a further reference, once the client is open. `@VERSION` alone is a version of `first`. */
int esc_reference_read(const struct esc_client *client, const char *text,
		       const struct esc_name *first, struct esc_ref *ret, struct esc_err *err);
