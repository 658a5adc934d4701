/* Encodes an audit event as the JSON of a log entry, and decodes it. */
#include "core/repo/items/items.h"

#include "core/base/utf8.h"

/* The audited user chooses text such as the program's name. So bytes that JSON cannot carry, or
 * that a terminal would act on, become %XX. */
static json_t *plain_text(struct esc_str str) {
	ESC_BUF(text);
	while (str.len) {
		struct esc_rune rune = esc_utf8_next(str);
		if (esc_rune_is_displayable(rune))
			esc_buf_add(&text, esc_str_slice(str, 0, rune.len));
		else
			for (size_t i = 0; i < rune.len; i++)
				esc_buf_printf(&text, "%%%02X", (unsigned char)str.ptr[i]);
		str = esc_str_from(str, rune.len);
	}
	return text.failed ? NULL : esc_layout_string(esc_buf_str(&text));
}

static json_t *encode_ids(struct esc_ids ids) {
	json_t *list = json_array();
	for (size_t i = 0; i < ids.count; i++)
		list = esc_layout_append(list, json_string(ESC_ID_TEXT(&ids.items[i])));
	return list;
}

struct esc_str esc_event_encode(struct esc_arena *arena, const struct esc_event *event,
				struct esc_str host, int64_t measured) {
	return esc_layout_encode(
		arena,
		json_pack("{sI sI so so so sI sI si so so sI so so sI}", "time",
			  (json_int_t)event->time, "count", (json_int_t)event->count, "event",
			  plain_text(event->kind), "outcome", plain_text(event->outcome), "host",
			  plain_text(host), "uid", (json_int_t)event->uid, "gid",
			  (json_int_t)event->gid, "pid", event->pid, "exe",
			  plain_text(esc_event_origin(event, arena)), "path",
			  plain_text(event->path), "revision", (json_int_t)event->revision,
			  "detail", plain_text(event->detail), "subjects",
			  encode_ids(event->subjects), "measured", (json_int_t)measured));
}

struct esc_entry_times esc_entry_times(const struct esc_item *entry) {
	ESC_JSON(json) = esc_layout_decode(
		esc_str_from(entry->value, ESC_MIN(entry->value.len, ESC_MAC_LEN)));
	return (struct esc_entry_times){ .wall = ESC_MAX(esc_layout_integer(json, "time"), 0),
					 .measured =
						 ESC_MAX(esc_layout_integer(json, "measured"), 0) };
}

/* Undoes esc_event_origin(). A program's path starts with a slash, so it cannot pass for a token.
 */
static void split_origin(struct esc_event *event) {
	struct esc_str origin = event->exe;
	size_t end = esc_str_find(origin, ESC_STR(" from "));
	if (esc_str_starts(origin, "token ") && end > strlen("token ") && end < origin.len) {
		event->token = esc_str_slice(origin, strlen("token "), end);
		event->address = esc_str_from(origin, end + strlen(" from "));
	} else if (esc_str_is(event->kind, "login") && !esc_str_starts(origin, "/")) {
		event->address = origin;
	}
	if (event->address.len)
		event->exe = ESC_STR("");
}

bool esc_event_decode(struct esc_str value, struct esc_arena *arena, struct esc_event *ret) {
	ESC_JSON(json) = esc_layout_decode(value);
	json_int_t time, count, uid, gid, revision;
	int pid;
	json_t *subjects;
	if (json_unpack(json, "{sI sI sI sI si sI so}", "time", &time, "count", &count, "uid", &uid,
			"gid", &gid, "pid", &pid, "revision", &revision, "subjects", &subjects) < 0)
		return false;
	struct esc_id *ids = ESC_NEW(arena, struct esc_id, json_array_size(subjects));
	for (size_t i = 0; ids && i < json_array_size(subjects); i++)
		if (!esc_id_parse(json_string_value(json_array_get(subjects, i)), &ids[i]))
			return false;
	*ret = (struct esc_event){
		.time = time,
		.count = (uint64_t)count,
		.kind = esc_layout_text(json, "event", arena),
		.outcome = esc_layout_text(json, "outcome", arena),
		.host = esc_layout_text(json, "host", arena),
		.uid = (uid_t)uid,
		.gid = (gid_t)gid,
		.pid = pid,
		.exe = esc_layout_text(json, "exe", arena),
		.path = esc_layout_text(json, "path", arena),
		.revision = (uint32_t)revision,
		.detail = esc_layout_text(json, "detail", arena),
		.subjects = { ids, json_array_size(subjects) },
	};
	split_origin(ret);
	return !arena->exhausted;
}
