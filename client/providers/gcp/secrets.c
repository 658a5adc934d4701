/* fn::open::gcp-secrets: versions of secrets in Secret Manager. */
#include "client/providers/common/entries.h"
#include "client/providers/common/schemas.h"
#include "client/providers/common/vendor.h"
#include "client/providers/gcp/number.h"
#include "core/base/encoding.h"

#define CASTAGNOLI_POLYNOMIAL 0x82f63b78U

/* A bit at a time, which is quick enough for a secret's 64 KiB. */
static uint32_t crc32c(struct esc_str bytes) {
	uint32_t crc = UINT32_MAX;
	for (size_t i = 0; i < bytes.len; i++) {
		crc ^= (unsigned char)bytes.ptr[i];
		for (int bit = 0; bit < 8; bit++)
			crc = (crc >> 1) ^ (CASTAGNOLI_POLYNOMIAL & -(crc & 1));
	}
	return ~crc;
}

static int unpack(struct esc_invocation *call, const struct esc_value *reply, struct esc_err *err) {
	struct esc_str text, bytes;
	int rc = esc_vendor_text(reply, "payload.data", &text, err);
	if (rc < 0)
		return rc;
	if (!esc_base64_decode(call->arena, text, &bytes))
		return esc_fail(err, -EPROTO, "the payload is not base64");
	uint32_t expected;
	if (esc_field(reply, "payload.dataCrc32c") &&
	    (!esc_str_to_u32(esc_field_text(reply, "payload.dataCrc32c"), &expected) ||
	     expected != crc32c(bytes)))
		return esc_fail(err, ESC_OUTAGE, "the payload does not match its CRC-32C");
	call->value = esc_secret_string(call->arena, bytes);
	return 0;
}

static int read_secret(struct esc_invocation *call, const struct esc_value *entry,
		       const void *context, struct esc_err *err) {
	const struct esc_value *login = context, *version = esc_field(entry, "version"), *reply;
	ESC_BUF(url);
	int rc = esc_vendor_url(call, ESC_GCP_SECRET_MANAGER, ESC_STR(""), &url, err);
	if (rc < 0)
		return rc;
	esc_buf_puts(&url, "/v1/projects/");
	esc_gcp_number_write(&url, esc_field(login, "project"));
	esc_buf_puts(&url, "/secrets/");
	esc_url_add(&url, esc_field_text(entry, "name"));
	esc_buf_puts(&url, "/versions/");
	if (version)
		esc_gcp_number_write(&url, version);
	esc_buf_puts(&url, version ? ":access" : "latest:access");
	rc = esc_vendor_get(call, &url, esc_field_text(login, "accessToken"), &reply, err);
	return rc < 0 ? rc : unpack(call, reply, err);
}

static int read_secrets(struct esc_invocation *call, struct esc_err *err) {
	return esc_entries_read(call, "access", read_secret, esc_field(call->inputs, "login"), err);
}

#define LOGIN                                                                                      \
	SCHEMA_LOGIN(SCHEMA_NAMES("project", "accessToken", "tokenType"),                          \
		     SCHEMA_FIELD("project", SCHEMA_GCP_NUMBER), NAME_FIELD("accessToken"),        \
		     STRING_FIELD("tokenType"))
#define ENTRY                                                                                      \
	SCHEMA_OBJECT(SCHEMA_NAMES("name"), NAME_FIELD("name"),                                    \
		      SCHEMA_FIELD("version", SCHEMA_GCP_NUMBER))

const struct esc_provider esc_gcp_secrets = {
	.name = "gcp-secrets",
	.inputs = SCHEMA_OBJECT(SCHEMA_NAMES("login", "access"), SCHEMA_FIELD("login", LOGIN),
				SCHEMA_FIELD("access", SCHEMA_ENTRIES(ENTRY))),
	.outputs = SCHEMA_MAP_OF(SCHEMA_STRING),
	.open = read_secrets,
	.output_shape = esc_output_shape_from_access,
};
