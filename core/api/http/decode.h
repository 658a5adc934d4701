#pragma once

#include "core/api/http/state.h"

/* Copies what was asked into an exchange. -EINVAL if it makes no sense. */
int esc_decode_request(struct evhttp_request *evhttp, struct esc_arena *arena,
		       struct esc_exchange *http, struct esc_err *err);
