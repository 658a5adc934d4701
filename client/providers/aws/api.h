/* Calls to AWS, in its JSON and Query protocols. Ownership and threads are as in
 * common/vendor.h. */
#pragma once

#include "client/providers/common/schemas.h"
#include "client/providers/common/vendor.h"

#define SCHEMA_AWS_LOGIN                                                                           \
	SCHEMA_LOGIN(SCHEMA_NAMES("accessKeyId", "secretAccessKey"), STRING_FIELD("accessKeyId"),  \
		     STRING_FIELD("secretAccessKey"), STRING_FIELD("sessionToken"))
#define SCHEMA_AWS_REGION SCHEMA_PATTERN("^[a-z0-9-]{1,63}$")
/* The inputs of a provider that reads entries. */
#define SCHEMA_AWS_READER(entry)                                                                   \
	SCHEMA_OBJECT(SCHEMA_NAMES("region", "login", "get"),                                      \
		      SCHEMA_FIELD("region", SCHEMA_AWS_REGION),                                   \
		      SCHEMA_FIELD("login", SCHEMA_AWS_LOGIN),                                     \
		      SCHEMA_FIELD("get", SCHEMA_ENTRIES(entry)))

struct esc_aws_request {
	enum esc_vendor_endpoint endpoint;
	struct esc_str region;         /* IAM is signed for the home region of its partition */
	const struct esc_value *login; /* NULL leaves the request unsigned */
	const char *action;            /* for JSON, the whole X-Amz-Target */
	bool may_repeat;
	struct esc_str credential; /* one in the parameters, to keep out of messages */
};

/* From AWS_REGION or AWS_DEFAULT_REGION, and terminated. It may be empty. */
struct esc_str esc_aws_region_variable(void);
/* A request that only reads, with the call's `region` and `login`. */
struct esc_aws_request esc_aws_read_request(const struct esc_invocation *call,
					    enum esc_vendor_endpoint endpoint, const char *action);
int esc_aws_json(const struct esc_invocation *call, const struct esc_aws_request *request,
		 const struct esc_value *parameters, const struct esc_value **ret,
		 struct esc_err *err);
/* Adds Action and Version to the parameters, which esc_form_add has made. The reply is set even on
 * failure, as by esc_vendor_call; its body is XML. */
int esc_aws_query(const struct esc_invocation *call, const struct esc_aws_request *request,
		  struct esc_buf *parameters, struct esc_http_reply *ret, struct esc_err *err);
/* The code of an error in either protocol, such as NoSuchEntity, or the empty string. */
struct esc_str esc_aws_error_code(const struct esc_http_reply *reply, struct esc_arena *arena);
