/* The URLs of the vendors' services: the defaults, the `endpoints` section of config.yaml, and
 * the vendors' own variables, which win over it. Settings live in the arena of the diagnostics
 * that they were read with, and threads may share them. */
#pragma once

#include "core/lang/yaml/yaml_read.h"

enum esc_vendor_endpoint {
	ESC_AWS_STS, /* takes a region, or none for us-east-1 */
	ESC_AWS_IAM,
	ESC_AWS_SECRETS_MANAGER, /* takes a region */
	ESC_AWS_KMS,             /* takes a region */
	ESC_AWS_SSM,             /* takes a region */
	ESC_AZURE_AUTHORITY,
	ESC_AZURE_VAULT,          /* takes a vault's name */
	ESC_AZURE_VAULT_RESOURCE, /* what a token for a vault is for: the scope less "/.default" */
	ESC_GCP_STS,
	ESC_GCP_IAM_CREDENTIALS,
	ESC_GCP_SECRET_MANAGER,
	/* These two are settings only, and stand for several of the above. */
	ESC_AWS_ALL,
	ESC_GCP_UNIVERSE,
	ESC_VENDOR_ENDPOINT_COUNT
};

struct esc_vendor_endpoints {
	const char *settings[ESC_VENDOR_ENDPOINT_COUNT];
};

void esc_vendor_endpoints_read(const struct esc_node *node, struct esc_vendor_endpoints *ret,
			       struct esc_diagnostics *diagnostics);

/* Whether a setting or a variable replaces the vendor's own address. */
bool esc_vendor_endpoint_is_set(const struct esc_vendor_endpoints *endpoints,
				enum esc_vendor_endpoint endpoint);

/* Adds a service's base URL, without a final slash. `label` is the input that the service takes, if
 * any: it is refused unless it can be one label of a host name. */
int esc_vendor_endpoint_write(const struct esc_vendor_endpoints *endpoints,
			      enum esc_vendor_endpoint endpoint, struct esc_str label,
			      struct esc_buf *url, struct esc_err *err);
