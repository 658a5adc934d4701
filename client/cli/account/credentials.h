/* Access tokens and default orgs, by the address of their service: in escfs's own credentials.json,
 * and in Pulumi's files. `folder` is that of the configuration. Results live in the arena. */
#pragma once

#include "core/base/arena.h"
#include "core/base/err.h"

#define ESC_TOKEN_VARIABLE "PULUMI_ACCESS_TOKEN"

/* Trims a token, and refuses what cannot be one. `origin` says where it is from. */
int esc_token_clean(struct esc_str *token, const char *origin, struct esc_err *err);
/* These two give an empty token if there is none. */
int esc_token_from_variable(struct esc_str *ret, struct esc_err *err);
int esc_token_from_files(const char *folder, const char *address, struct esc_arena *arena,
			 struct esc_str *ret, struct esc_err *err);

/* NULL if none was chosen, or if it cannot be read. */
const char *esc_credentials_default_org(const char *folder, const char *address,
					struct esc_arena *arena);
