/* JSON Schemas as string literals. An object's schema reads:
 *
 *     SCHEMA_OBJECT(SCHEMA_NAMES("name"), NAME_FIELD("name"),
 *                   SCHEMA_FIELD("decrypt", SCHEMA_BOOL))
 */
#pragma once

#define SCHEMA_ANY "true"
#define SCHEMA_BOOL "{\"type\":\"boolean\"}"
#define SCHEMA_NUMBER "{\"type\":\"number\"}"
#define SCHEMA_STRING "{\"type\":\"string\"}"
#define SCHEMA_ANY_OBJECT "{\"type\":\"object\"}"
/* A string that is not empty. */
#define SCHEMA_NAME "{\"type\":\"string\",\"minLength\":1}"
/* The pattern goes into JSON as it is, so do without backslashes. */
#define SCHEMA_PATTERN(pattern) "{\"type\":\"string\",\"pattern\":\"" pattern "\"}"
#define SCHEMA_DURATION SCHEMA_PATTERN("^([0-9]+h)?([0-9]+m)?([0-9]+s)?$")
#define SCHEMA_LIST(item) "{\"type\":\"array\",\"items\":" item "}"

/* An object whose keys are the user's. As an input, it needs at least one. */
#define SCHEMA_MAP_OF(entry) "{\"type\":\"object\",\"additionalProperties\":" entry "}"
#define SCHEMA_ENTRIES(entry)                                                                      \
	"{\"type\":\"object\",\"minProperties\":1,\"additionalProperties\":" entry "}"

/* `required` is SCHEMA_NAMES(...) or SCHEMA_NO_NAMES; up to ten SCHEMA_FIELDs follow. */
#define SCHEMA_OBJECT(required, ...)                                                               \
	SCHEMA_OBJECT_WITH("\"additionalProperties\":false", required, __VA_ARGS__)
/* For a `login`: it takes other keys too, since a login gives more than its users need. */
#define SCHEMA_LOGIN(required, ...)                                                                \
	SCHEMA_OBJECT_WITH("\"additionalProperties\":true", required, __VA_ARGS__)
#define SCHEMA_OBJECT_WITH(keywords, required, ...)                                                \
	"{\"type\":\"object\"," keywords ",\"required\":" required                                 \
	",\"properties\":{" SCHEMA_JOIN(",", __VA_ARGS__) "}}"
/* Keywords for a rotator's inputs, of which only a rotation needs the one that is named. */
#define SCHEMA_ROTATE_ONLY(name) "\"additionalProperties\":false,\"rotateOnly\":[\"" name "\"]"
#define SCHEMA_FIELD(name, schema) "\"" name "\":" schema
/* The commonest fields: any string, and one that is not empty. */
#define STRING_FIELD(name) SCHEMA_FIELD(name, SCHEMA_STRING)
#define NAME_FIELD(name) SCHEMA_FIELD(name, SCHEMA_NAME)
#define SCHEMA_NAMES(...) "[\"" SCHEMA_JOIN("\",\"", __VA_ARGS__) "\"]"
#define SCHEMA_NO_NAMES "[]"

#define SCHEMA_JOIN(glue, ...)                                                                     \
	SCHEMA_PICK(__VA_ARGS__, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)(glue, __VA_ARGS__)
#define SCHEMA_PICK(a, b, c, d, e, f, g, h, i, j, count, ...) SCHEMA_JOIN_##count
#define SCHEMA_JOIN_1(glue, first) first
#define SCHEMA_JOIN_2(glue, first, ...) first glue SCHEMA_JOIN_1(glue, __VA_ARGS__)
#define SCHEMA_JOIN_3(glue, first, ...) first glue SCHEMA_JOIN_2(glue, __VA_ARGS__)
#define SCHEMA_JOIN_4(glue, first, ...) first glue SCHEMA_JOIN_3(glue, __VA_ARGS__)
#define SCHEMA_JOIN_5(glue, first, ...) first glue SCHEMA_JOIN_4(glue, __VA_ARGS__)
#define SCHEMA_JOIN_6(glue, first, ...) first glue SCHEMA_JOIN_5(glue, __VA_ARGS__)
#define SCHEMA_JOIN_7(glue, first, ...) first glue SCHEMA_JOIN_6(glue, __VA_ARGS__)
#define SCHEMA_JOIN_8(glue, first, ...) first glue SCHEMA_JOIN_7(glue, __VA_ARGS__)
#define SCHEMA_JOIN_9(glue, first, ...) first glue SCHEMA_JOIN_8(glue, __VA_ARGS__)
#define SCHEMA_JOIN_10(glue, first, ...) first glue SCHEMA_JOIN_9(glue, __VA_ARGS__)
