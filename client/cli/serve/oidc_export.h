/* The static files of the OIDC issuers, in a directory that a web server will serve. */
#pragma once

#include "core/service/oidc/keys.h"

/* Anyone may read what it makes. Each file is replaced whole, and others are left alone. */
int esc_oidc_export_write(const char *directory, const struct esc_issuers *issuers,
			  struct esc_err *err);
