#include "client/providers/common/endpoints.h"

#include "client/http/section.h"
#include "client/http/url.h"
#include "client/providers/common/aws_partition.h"

enum {
	LABEL_BYTES_MAX = 63
};

/* In a URL, {domain} stands for Google's domain, and {LABEL} for the input that `label` names.
 * For AWS, `default_url` is only the service's name, from which aws_partition.h makes the host. */
static const struct endpoint {
	const char *setting, *variable, *default_url, *label;
} table[ESC_VENDOR_ENDPOINT_COUNT] = {
	[ESC_AWS_STS] = { "aws_sts", "AWS_ENDPOINT_URL_STS", "sts", "region" },
	[ESC_AWS_IAM] = { "aws_iam", "AWS_ENDPOINT_URL_IAM", "iam" },
	[ESC_AWS_SECRETS_MANAGER] = { "aws_secrets_manager", "AWS_ENDPOINT_URL_SECRETS_MANAGER",
				      "secretsmanager", "region" },
	[ESC_AWS_KMS] = { "aws_kms", "AWS_ENDPOINT_URL_KMS", "kms", "region" },
	[ESC_AWS_SSM] = { "aws_ssm", "AWS_ENDPOINT_URL_SSM", "ssm", "region" },
	[ESC_AZURE_AUTHORITY] = { "azure_authority", "AZURE_AUTHORITY_HOST",
				  "https://login.microsoftonline.com" },
	[ESC_AZURE_VAULT] = { "azure_vault", NULL, "https://{vault}.vault.azure.net", "vault" },
	[ESC_AZURE_VAULT_RESOURCE] = { "azure_vault_resource", NULL, "https://vault.azure.net" },
	[ESC_GCP_STS] = { "gcp_sts", "CLOUDSDK_API_ENDPOINT_OVERRIDES_STS",
			  "https://sts.{domain}" },
	[ESC_GCP_IAM_CREDENTIALS] = { "gcp_iam_credentials",
				      "CLOUDSDK_API_ENDPOINT_OVERRIDES_IAMCREDENTIALS",
				      "https://iamcredentials.{domain}" },
	[ESC_GCP_SECRET_MANAGER] = { "gcp_secret_manager",
				     "CLOUDSDK_API_ENDPOINT_OVERRIDES_SECRETMANAGER",
				     "https://secretmanager.{domain}" },
	[ESC_AWS_ALL] = { "aws", "AWS_ENDPOINT_URL" },
	[ESC_GCP_UNIVERSE] = { "gcp_universe_domain", "GOOGLE_CLOUD_UNIVERSE_DOMAIN" },
};

static bool is_aws(enum esc_vendor_endpoint endpoint) {
	return endpoint <= ESC_AWS_SSM || endpoint == ESC_AWS_ALL;
}

static bool is_placeholder(const char *at, const char *name) {
	return name && at[0] == '{' && esc_str_starts(esc_str_of(at + 1), name) &&
	       at[1 + strlen(name)] == '}';
}

/* What is wrong with the value of a setting or a variable, or NULL. */
static const char *validate(enum esc_vendor_endpoint endpoint, const char *text) {
	if (endpoint == ESC_GCP_UNIVERSE)
		return esc_str_is_word(esc_str_of(text), "-.") ? NULL : "must be a domain name";
	if (!esc_url_has_scheme(esc_str_of(text)))
		return "must start with http:// or https://";
	for (const char *at = text; (at = strchr(at, '{')); at++)
		if (!is_placeholder(at, table[endpoint].label))
			return "has a placeholder that this service does not take";
	return strpbrk(text, "?#") ? "must have no query" : NULL;
}

void esc_vendor_endpoints_read(const struct esc_node *node, struct esc_vendor_endpoints *ret,
			       struct esc_diagnostics *diagnostics) {
	const char *names[ESC_VENDOR_ENDPOINT_COUNT];
	const struct esc_node *nodes[ESC_VENDOR_ENDPOINT_COUNT];
	for (size_t i = 0; i < ESC_VENDOR_ENDPOINT_COUNT; i++)
		names[i] = table[i].setting;
	esc_section_read(node, names, ESC_VENDOR_ENDPOINT_COUNT, nodes, diagnostics);
	for (enum esc_vendor_endpoint i = 0; i < ESC_VENDOR_ENDPOINT_COUNT; i++) {
		ret->settings[i] = esc_section_text(nodes[i], diagnostics);
		const char *problem = ret->settings[i] ? validate(i, ret->settings[i]) : NULL;
		if (problem)
			esc_error(diagnostics, &nodes[i]->place, "%s %s", names[i], problem);
	}
}

/* Leaves `*text` alone if the variable is not set. */
static int apply_variable(enum esc_vendor_endpoint endpoint, struct esc_arena *arena,
			  const char **text, struct esc_err *err) {
	const char *value = esc_variable(table[endpoint].variable);
	if (!value ||
	    (is_aws(endpoint) && esc_variable_is_true("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS")))
		return 0;
	if (endpoint == ESC_AZURE_AUTHORITY && !strstr(value, "://")) /* as Azure's tools allow */
		value = esc_arena_printf(arena, "https://%s", value).ptr;
	const char *problem = validate(endpoint, value);
	if (problem)
		return esc_fail(err, -EINVAL, "%s %s", table[endpoint].variable, problem);
	*text = value;
	return 0;
}

static void expand(struct esc_buf *url, const char *pattern, const char *label_name,
		   struct esc_str label, const char *domain) {
	const char *end = pattern + esc_url_without_final_slashes(esc_str_of(pattern)).len;
	for (const char *at = pattern; at < end; at++) {
		if (*at == '{') {
			esc_buf_add(url,
				    is_placeholder(at, label_name) ? label : esc_str_of(domain));
			at += strcspn(at, "}");
		} else {
			esc_buf_putc(url, *at);
		}
	}
}

/* The URL that the administrator has set, or NULL. */
static int find_configured(const struct esc_vendor_endpoints *endpoints,
			   enum esc_vendor_endpoint endpoint, struct esc_arena *arena,
			   const char **ret, struct esc_err *err) {
	*ret = endpoints->settings[endpoint];
	if (!*ret && is_aws(endpoint))
		*ret = endpoints->settings[ESC_AWS_ALL];
	int rc = is_aws(endpoint) ? apply_variable(ESC_AWS_ALL, arena, ret, err) : 0;
	return rc < 0 ? rc : apply_variable(endpoint, arena, ret, err);
}

bool esc_vendor_endpoint_is_set(const struct esc_vendor_endpoints *endpoints,
				enum esc_vendor_endpoint endpoint) {
	ESC_ARENA(arena);
	const char *configured;
	return find_configured(endpoints, endpoint, &arena, &configured, &(struct esc_err){ 0 }) <
		       0 ||
	       configured;
}

int esc_vendor_endpoint_write(const struct esc_vendor_endpoints *endpoints,
			      enum esc_vendor_endpoint endpoint, struct esc_str label,
			      struct esc_buf *url, struct esc_err *err) {
	const struct endpoint *row = &table[endpoint];
	if (endpoint == ESC_AWS_STS && !label.len)
		label = esc_str_of(esc_aws_partition_of_region(label)->home);
	if (row->label && (!esc_str_is_word(label, "-") || label.len > LABEL_BYTES_MAX))
		return esc_fail(err, -EINVAL, "the %s must be 1 to %d letters, digits and hyphens",
				row->label, LABEL_BYTES_MAX);
	ESC_ARENA(arena);
	const char *configured, *domain = endpoints->settings[ESC_GCP_UNIVERSE];
	int rc = find_configured(endpoints, endpoint, &arena, &configured, err);
	if (rc == 0 && endpoint >= ESC_GCP_STS)
		rc = apply_variable(ESC_GCP_UNIVERSE, &arena, &domain, err);
	if (rc < 0)
		return rc;
	if (configured || !is_aws(endpoint)) {
		expand(url, configured ? configured : row->default_url, row->label, label,
		       domain ? domain : "googleapis.com");
	} else {
		esc_buf_puts(url, "https://");
		esc_aws_host_write(url, row->default_url, label,
				   esc_variable_is_true("AWS_USE_FIPS_ENDPOINT"));
	}
	return 0;
}
