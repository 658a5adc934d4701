#include "client/providers/rotators/libpq.h"

#include <pthread.h>

#define SYMBOL(name) ESC_DYNLIB_SYMBOL(esc_pq, PQ, name)

struct esc_pq esc_pq;
static struct esc_err failure;

static void load(void) {
	static const struct esc_symbol symbols[] = { ESC_PQ_FUNCTIONS(SYMBOL) };
	(void)esc_dynlib_load("libpq.so.5", symbols, ESC_COUNT(symbols), &failure);
}

int esc_pq_load(struct esc_err *err) {
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, load);
	return failure.msg[0] ? esc_fail(err, -EIO, "%s", failure.msg) : 0;
}
