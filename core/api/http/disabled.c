/* For a build without libevent. */
#include "core/api/http/server.h"

int esc_server_prepare(struct esc_err *err) {
	return esc_fail(err, -ENOTSUP,
			"this escfs was built without its server; install libevent and build it "
			"with -Dserver=enabled");
}

int esc_server_run(struct esc_service *service, const struct esc_server_options *options,
		   struct esc_err *err) {
	(void)service, (void)options;
	return esc_server_prepare(err);
}
