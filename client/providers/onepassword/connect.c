/* Reads a reference from a Connect server. Its API takes only ids, so each part is looked up in
 * turn. */
#include <strings.h>

#include "client/providers/common/vendor.h"
#include "client/providers/onepassword/reference.h"
#include "core/lang/value/fields.h"

enum {
	ID_BYTES = 26
};

/* A list of things that have an id and a name. */
struct kind {
	const char *noun, *list, *name_key;
};

static const struct kind vaults = { .noun = "vault", .list = "vaults", .name_key = "name" },
			 items = { .noun = "item", .list = "items", .name_key = "title" },
			 sections = { .noun = "section", .list = "sections", .name_key = "label" },
			 fields = { .noun = "field", .list = "fields", .name_key = "label" },
			 files = { .noun = "file", .list = "files", .name_key = "name" };

/* The search for one item. */
struct lookup {
	const struct esc_invocation *call;
	struct esc_buf *url;
	bool assumes_ids; /* a part that looks like an id is not looked up */
	int status;       /* of the last reply */
};

struct matches {
	const struct esc_value *last;
	size_t count;
};

static bool is_id(struct esc_str text) {
	for (size_t i = 0; i < text.len; i++)
		if (!esc_is_digit(text.ptr[i]) && (text.ptr[i] < 'a' || text.ptr[i] > 'z'))
			return false;
	return text.len == ID_BYTES;
}

static bool equals_nocase(struct esc_str a, struct esc_str b) {
	return a.len == b.len && (!a.len || strncasecmp(a.ptr, b.ptr, a.len) == 0);
}

/* Finds entries by id or name. `section` is the id of their section, empty for none, or NULL for
 * any. */
static struct matches match(const struct esc_value *list, const struct kind *kind,
			    struct esc_str wanted, const struct esc_str *section) {
	struct matches found = { 0 };
	for (size_t i = 0; list && list->kind == ESC_ARRAY && i < list->count; i++) {
		const struct esc_value *each = list->items[i];
		if ((equals_nocase(esc_field_text(each, "id"), wanted) ||
		     equals_nocase(esc_field_text(each, kind->name_key), wanted)) &&
		    (!section || esc_str_eq(esc_field_text(each, "section.id"), *section)))
			found = (struct matches){ each, found.count + 1 };
	}
	return found;
}

static int only_id(struct matches found, const struct kind *kind, struct esc_str *ret,
		   struct esc_err *err) {
	if (!found.count)
		return esc_fail(err, -ENOENT, "there is no such %s", kind->noun);
	if (found.count > 1)
		return esc_fail(err, -ENOTUNIQ, "%zu %s have that name; use an id", found.count,
				kind->list);
	return esc_vendor_text(found.last, "id", ret, err);
}

static struct esc_vendor_request request_for(const struct esc_invocation *call,
					     const struct esc_buf *url) {
	return (struct esc_vendor_request){ .http = { .url = esc_buf_to_arena(url, call->arena),
						      .bearer = esc_field_text(
							      call->inputs, "login.connectToken"),
						      .may_repeat = true } };
}

static int get(struct lookup *lookup, const struct esc_buf *url, const struct esc_value **ret,
	       struct esc_err *err) {
	const struct esc_vendor_request request = request_for(lookup->call, url);
	struct esc_http_reply reply;
	int rc = esc_vendor_call(lookup->call, &request, &reply, err);
	lookup->status = reply.status;
	return rc < 0 ? rc : esc_vendor_parse(lookup->call, &reply, ret, err);
}

/* The server's filter may be case-sensitive, and refuses some names. So if it finds nothing, the
 * whole list is searched. */
static int look_up(struct lookup *lookup, const struct kind *kind, struct esc_str name,
		   struct esc_str *ret, struct esc_err *err) {
	const struct esc_value *list = NULL;
	if (!memchr(name.ptr, '"', name.len) && !memchr(name.ptr, '\\', name.len)) {
		ESC_BUF(filtered);
		esc_buf_add(&filtered, esc_buf_str(lookup->url));
		esc_buf_putc(&filtered, '?');
		esc_form_add(&filtered, "filter",
			     esc_arena_printf(lookup->call->arena, "%s eq \"%.*s\"", kind->name_key,
					      (int)name.len, name.ptr));
		int rc = get(lookup, &filtered, &list, err);
		if (rc < 0 && lookup->status != 400)
			return rc;
		esc_vendor_clear_error(lookup->call, err);
	}
	int rc = match(list, kind, name, NULL).count ? 0 : get(lookup, lookup->url, &list, err);
	return rc < 0 ? rc : only_id(match(list, kind, name, NULL), kind, ret, err);
}

/* Adds /LIST/ID to the URL. */
static int append_id(struct lookup *lookup, const struct kind *kind, struct esc_str part,
		     struct esc_err *err) {
	esc_buf_printf(lookup->url, "/%s", kind->list);
	int rc = lookup->assumes_ids && is_id(part) ? 0 : look_up(lookup, kind, part, &part, err);
	esc_buf_putc(lookup->url, '/');
	esc_url_add(lookup->url, part);
	return rc;
}

/* Leaves the item's URL in the lookup. */
static int get_item(struct lookup *lookup, const struct esc_1password_ref *reference,
		    const struct esc_value **ret, struct esc_err *err) {
	esc_buf_clear(lookup->url);
	esc_buf_add(lookup->url, esc_url_without_final_slashes(esc_field_text(
					 lookup->call->inputs, "login.connectHost")));
	esc_buf_puts(lookup->url, "/v1");
	int rc = append_id(lookup, &vaults, reference->vault, err);
	if (rc == 0)
		rc = append_id(lookup, &items, reference->item, err);
	return rc != 0 ? rc : get(lookup, lookup->url, ret, err);
}

/* A name can look like an id, so if the ids are not found, they are looked up as names. */
static int find_item(struct lookup *lookup, const struct esc_1password_ref *reference,
		     const struct esc_value **ret, struct esc_err *err) {
	lookup->assumes_ids = true;
	int rc = get_item(lookup, reference, ret, err);
	bool is_unknown = lookup->status == 400 || lookup->status == 403 || lookup->status == 404;
	if (rc == 0 || !is_unknown || (!is_id(reference->vault) && !is_id(reference->item)))
		return rc;
	esc_vendor_clear_error(lookup->call, err);
	lookup->assumes_ids = false;
	return get_item(lookup, reference, ret, err);
}

/* If the reference names no section, entries outside any section are preferred. */
static struct matches match_in(const struct esc_value *item, const struct kind *kind,
			       struct esc_str wanted, struct esc_str section) {
	const struct esc_value *list = esc_field(item, kind->list);
	struct matches found = match(list, kind, wanted, &section);
	return found.count || section.len ? found : match(list, kind, wanted, NULL);
}

static int read_file(const struct esc_invocation *call, struct esc_buf *url, struct esc_str id,
		     struct esc_str *ret, struct esc_err *err) {
	esc_buf_puts(url, "/files/");
	esc_url_add(url, id);
	esc_buf_puts(url, "/content");
	const struct esc_vendor_request request = request_for(call, url);
	struct esc_http_reply reply;
	int rc = esc_vendor_call(call, &request, &reply, err);
	*ret = reply.body;
	return rc;
}

static int read_field(const struct esc_invocation *call, const struct esc_1password_ref *reference,
		      const struct esc_value *item, struct esc_buf *url, struct esc_str *ret,
		      struct esc_err *err) {
	struct esc_str section = { 0 }, id;
	int rc = reference->section.len ? only_id(match(esc_field(item, sections.list), &sections,
							reference->section, NULL),
						  &sections, &section, err)
					: 0;
	if (rc < 0)
		return rc;
	struct matches field = match_in(item, &fields, reference->field, section);
	struct matches file = match_in(item, &files, reference->field, section);
	if (!field.count && file.count && !reference->is_one_time_code) {
		rc = only_id(file, &files, &id, err);
		return rc < 0 ? rc : read_file(call, url, id, ret, err);
	}
	rc = only_id(field, &fields, &id, err);
	if (rc < 0)
		return rc;
	if (reference->is_one_time_code)
		return esc_vendor_text(field.last, "totp", ret, err);
	*ret = esc_field_text_or(field.last, "value", ""); /* an empty field has none */
	return 0;
}

int esc_1password_read_by_connect(const struct esc_invocation *call,
				  const struct esc_1password_ref *reference, struct esc_str *ret,
				  struct esc_err *err) {
	if (reference->has_other_query ||
	    (reference->attribute.len && !reference->is_one_time_code &&
	     !esc_str_is_nocase(reference->attribute, "value")))
		return esc_fail(
			err, -ENOTSUP,
			"through Connect, a query can only be attribute=otp or attribute=value");
	ESC_BUF(url);
	const struct esc_value *item = NULL;
	int rc = find_item(&(struct lookup){ .call = call, .url = &url }, reference, &item, err);
	return rc < 0 ? rc : read_field(call, reference, item, &url, ret, err);
}
