/* escfs serve. */
#include <stdlib.h>

#include "client/cli/common/client.h"
#include "client/os/daemon.h"
#include "client/os/report.h"
#include "client/providers/rotators/role.h"
#include "core/api/http/server.h"
#include "core/base/secure.h"
#include "core/service/audit/audit.h"
#include "core/service/rotation/schedule.h"

#define TIMEOUT_MAX (3600 * ESC_SECOND)

enum {
	CONNECTIONS_MAX = 100000
};

static const struct esc_flag_spec listen_flag = {
	.name = "listen",
	.value = "ADDRESS",
	.help = "HOST:PORT, unix:PATH or systemd; it may be repeated",
	.repeatable = true
};
static const struct esc_flag_spec certificate_flag = {
	.name = "tls-cert",
	.value = "FILE",
	.help = "the certificate and its chain, in PEM; needed off the loopback"
};
static const struct esc_flag_spec key_flag = { .name = "tls-key",
					       .value = "FILE",
					       .help = "the certificate's key" };
static const struct esc_flag_spec ttl_flag = {
	.name = "ttl",
	.value = "DURATION",
	.help = "how long a secret read from a provider is reused (default 60s)"
};
static const struct esc_flag_spec stale_flag = {
	.name = "stale",
	.value = "DURATION",
	.help = "serve a provider's last result this long through its outage"
};
static const struct esc_flag_spec offline_flag = {
	.name = "offline",
	.value = "DURATION",
	.help = "serve known values this long while etcd is away (default 5m)"
};
static const struct esc_flag_spec timeout_flag = {
	.name = "timeout",
	.value = "DURATION",
	.help = "a client's time to send a request or take a reply (default 30s)"
};
static const struct esc_flag_spec connections_flag = {
	.name = "max-connections",
	.value = "COUNT",
	.help = "the limit on connections in all (default 2048)"
};
static const struct esc_flag_spec peer_connections_flag = {
	.name = "max-peer-connections",
	.value = "COUNT",
	.help = "the same for one address or local user (default 128)"
};

static int read_count(const struct esc_cli *cli, const struct esc_flag_spec *flag, uint32_t *count,
		      struct esc_err *err) {
	const char *text = esc_cli_value(cli, flag, NULL);
	if (!text ||
	    (esc_str_to_u32(esc_str_of(text), count) && *count && *count <= CONNECTIONS_MAX))
		return 0;
	return esc_fail(err, ESC_USAGE, "--%s takes a number from 1 to %d, not %s", flag->name,
			CONNECTIONS_MAX, ESC_QUOTE_TEXT(text));
}

static int read_options(struct esc_cli *cli, struct esc_server_options *options,
			struct esc_err *err) {
	for (size_t i = 0; i < cli->flag_count; i++)
		if (cli->flags[i].spec == &listen_flag)
			ESC_APPEND(&cli->arena, options->addresses, options->address_count,
				   cli->flags[i].value);
	if (cli->arena.exhausted)
		return esc_fail_memory(err);
	if (!options->address_count)
		return esc_fail(err, ESC_USAGE, "give --listen HOST:PORT or --listen unix:PATH");
	options->certificate = esc_cli_value(cli, &certificate_flag, NULL);
	options->key = esc_cli_value(cli, &key_flag, NULL);
	if (!options->certificate != !options->key)
		return esc_fail(err, ESC_USAGE, "--tls-cert and --tls-key go together");
	const char *timeout = esc_cli_value(cli, &timeout_flag, NULL);
	if (timeout && (!esc_duration_parse(esc_str_of(timeout), &options->timeout) ||
			options->timeout <= 0 || options->timeout > TIMEOUT_MAX))
		return esc_fail(err, ESC_USAGE, "--timeout takes a duration up to 1h, not %s",
				ESC_QUOTE_TEXT(timeout));
	int rc = read_count(cli, &connections_flag, &options->connections_max, err);
	return rc != 0 ? rc
		       : read_count(cli, &peer_connections_flag, &options->peer_connections_max,
				    err);
}

static int run(struct esc_service *service, const struct esc_server_options *options,
	       struct esc_err *err) {
	struct esc_audit_queue_memory *audit_queue = calloc(1, sizeof(*audit_queue));
	struct esc_scheduler *scheduler = NULL;
	int rc = audit_queue ? esc_audit_queue_start(service, audit_queue, ESC_REFUSE, err)
			     : esc_fail_memory(err);
	if (rc == 0)
		rc = esc_scheduler_start(service, &scheduler, err);
	if (rc == 0)
		rc = esc_server_run(service, options, err);
	esc_scheduler_stop(&scheduler);
	esc_service_abandon_calls(service);
	int written = esc_audit_queue_stop(service, rc < 0 ? &(struct esc_err){ 0 } : err);
	free(audit_queue);
	return rc < 0 ? rc : written;
}

static int serve(struct esc_cli *cli, struct esc_err *err) {
	static const struct esc_flag_spec *const ttl_flags[] = { &ttl_flag, &stale_flag,
								 &offline_flag, NULL };
	esc_disable_coredumps();
	esc_pg_unset_variables();
	struct esc_daemon daemon = esc_daemon_take_environment();
	struct esc_server_options options = {
		.timeout = ESC_SERVER_TIMEOUT_DEFAULT,
		.connections_max = ESC_CONNECTIONS_DEFAULT,
		.peer_connections_max = ESC_PEER_CONNECTIONS_DEFAULT,
		.report = esc_report_log,
		.ready = esc_daemon_ready,
		.context = &daemon,
	};
	ESC_CLIENT(client);
	client.report = esc_report_log;
	int rc = read_options(cli, &options, err);
	if (rc == 0)
		rc = esc_ttl_flags_read(cli, ttl_flags, &client, err);
	if (rc == 0)
		rc = esc_server_prepare(err);
	if (rc == 0)
		rc = esc_client_open_store(&client, cli, err);
	return rc != 0 ? rc : run(client.service, &options, err);
}

const struct esc_command esc_serve_commands[] = {
	{ .words = "serve",
	  .summary = "Serve the ESC API on a port or a socket",
	  .run = serve,
	  .flags = { &listen_flag, &certificate_flag, &key_flag, &ttl_flag, &stale_flag,
		     &offline_flag, &timeout_flag, &connections_flag, &peer_connections_flag } },
	{ 0 },
};
