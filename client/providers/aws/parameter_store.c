/* fn::open::aws-parameter-store: parameters in Systems Manager. */
#include "client/providers/aws/api.h"
#include "client/providers/common/entries.h"
#include "core/lang/value/fields.h"

static const struct esc_value *split(struct esc_arena *arena, struct esc_str list) {
	size_t count = 1;
	for (size_t i = 0; i < list.len; i++)
		count += list.ptr[i] == ',';
	const struct esc_value **items = ESC_NEW(arena, const struct esc_value *, count);
	for (size_t i = 0; items && i < count; i++) {
		struct esc_str item;
		esc_str_cut(list, ',', &item, &list);
		items[i] = esc_secret_string(arena, item);
	}
	return esc_make_array(ESC_BUILDER(arena), items, count);
}

static int read_parameter(struct esc_invocation *call, const struct esc_value *entry,
			  const void *request, struct esc_err *err) {
	const struct esc_value *reply,
		*parameters = ESC_OBJECT_OF(call->arena, { "Name", esc_field(entry, "name") },
					    { "WithDecryption", esc_field(entry, "decrypt") });
	struct esc_str text;
	int rc = esc_aws_json(call, request, parameters, &reply, err);
	if (rc == 0)
		rc = esc_vendor_text(reply, "Parameter.Value", &text, err);
	if (rc != 0)
		return rc;
	call->value = esc_str_is(esc_field_text(reply, "Parameter.Type"), "StringList")
			      ? split(call->arena, text)
			      : esc_secret_string(call->arena, text);
	return 0;
}

static int read_parameters(struct esc_invocation *call, struct esc_err *err) {
	const struct esc_aws_request request =
		esc_aws_read_request(call, ESC_AWS_SSM, "AmazonSSM.GetParameter");
	return esc_entries_read(call, "get", read_parameter, &request, err);
}

const struct esc_provider esc_aws_parameter_store = {
	.name = "aws-parameter-store",
	.inputs = SCHEMA_AWS_READER(SCHEMA_OBJECT(SCHEMA_NAMES("name"), NAME_FIELD("name"),
						  SCHEMA_FIELD("decrypt", SCHEMA_BOOL))),
	.outputs = SCHEMA_MAP_OF("{\"anyOf\":[" SCHEMA_STRING "," SCHEMA_LIST(SCHEMA_STRING) "]}"),
	.open = read_parameters,
	.output_shape = esc_output_shape_from_get,
};
