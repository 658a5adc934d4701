/* What a service finds wrong with a definition. */
#pragma once

#include "client/remote/esc/session.h"

/* Writes those of a reply, which may be NULL, to the question's buffers. -EBADMSG if any of them is
 * an error. */
int esc_rest_diagnose(struct esc_rest_session *session, const struct esc_rest_request *question,
		      const struct esc_value *reply);
