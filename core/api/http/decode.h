#pragma once

#include "core/api/http/state.h"

/* Copies what was asked into an exchange. -EINVAL if it makes no sense. */
int esc_decode_request(struct evhttp_request *http, struct esc_arena *arena,
		       struct esc_exchange *exchange, struct esc_err *err);
