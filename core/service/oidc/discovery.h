/* An issuer's public keys, in the forms that relying parties read. */
#pragma once

#include "core/service/oidc/keys.h"

/* Both follow the issuer's URL. */
#define ESC_WELL_KNOWN "/.well-known"
#define ESC_DISCOVERY_PATH ESC_WELL_KNOWN "/openid-configuration"
#define ESC_JWKS_PATH ESC_WELL_KNOWN "/jwks"

void esc_discovery_write(struct esc_buf *buf, const struct esc_issuer_keys *issuer);
int esc_jwks_write(struct esc_buf *buf, const struct esc_issuer_keys *issuer, struct esc_err *err);
void esc_pem_write(struct esc_buf *buf, const struct esc_issuer_keys *issuer);
