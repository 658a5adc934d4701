/* libpq's functions, which are there once it has been loaded. */
#pragma once

#include <libpq-fe.h>

#include "core/base/dynlib.h"

/* clang-format off */
#define ESC_PQ_FUNCTIONS(X) \
	X(clear) X(connectPoll) X(connectStartParams) X(consumeInput) X(encryptPasswordConn) \
	X(errorMessage) X(escapeIdentifier) X(escapeLiteral) X(finish) X(flush) X(freemem) \
	X(getResult) X(isBusy) X(resultErrorField) X(resultStatus) X(sendQuery) \
	X(setNoticeProcessor) X(setnonblocking) X(socket) X(sslInUse) X(status)
/* clang-format on */
#define ESC_PQ_FIELD(name) ESC_DYNLIB_FIELD(PQ, name)

extern struct esc_pq { ESC_PQ_FUNCTIONS(ESC_PQ_FIELD) } esc_pq;

/* From any thread. */
int esc_pq_load(struct esc_err *err);
