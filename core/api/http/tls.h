#pragma once

#include "core/api/http/dynlib.h"

/* Reads both files, and replaces the context, which may be NULL. A failure leaves it as it is. */
int esc_tls_load(SSL_CTX **context, const char *certificate, const char *key, struct esc_err *err);
/* For a connection that has been accepted, and has no descriptor yet. NULL if memory is short. */
struct bufferevent *esc_tls_stream(SSL_CTX *context, struct event_base *base);
