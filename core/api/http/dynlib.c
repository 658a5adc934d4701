#include "core/api/http/dynlib.h"

#include <stdlib.h>

#include "core/base/secure.h"

#define EVENT_SYMBOL(name) ESC_DYNLIB_SYMBOL(esc_ev, , name)
#define SSL_SYMBOL(name) ESC_DYNLIB_SYMBOL(esc_ssl, , name)

struct esc_ev esc_ev;
struct esc_ssl esc_ssl;

/* libevent's warnings are about single connections, so anyone could fill the log with them. */
static void ignore(int severity, const char *message) {
	(void)severity, (void)message;
}

int esc_ev_load(struct esc_err *err) {
	static const struct esc_symbol symbols[] = { ESC_EVENT_FUNCTIONS(EVENT_SYMBOL) };
	int rc = esc_dynlib_load("libevent_extra" ESC_EVENT_SUFFIX, symbols, ESC_COUNT(symbols),
				 err);
	if (rc != 0)
		return rc;
	esc_ev.event_set_mem_functions(malloc, esc_wiping_realloc, esc_wiping_free);
	esc_ev.event_set_log_callback(ignore);
	return 0;
}

int esc_ssl_load(struct esc_err *err) {
	static const struct esc_symbol symbols[] = { ESC_SSL_FUNCTIONS(SSL_SYMBOL) };
	return esc_dynlib_load("libevent_openssl" ESC_EVENT_SUFFIX, symbols, ESC_COUNT(symbols),
			       err);
}
