/* A record's owner, group and ACLs, for people and for programs. */
#include "client/cli/access/acl.h"

#include <inttypes.h>
#include <stdio.h>

#include "client/cli/print/print.h"

struct line {
	const char *type;
	unsigned rights, effective;
	const struct esc_acl_entry *named; /* or NULL */
};

struct lines {
	struct line items[ESC_ACL_ENTRIES_MAX + 4];
	size_t count;
};

static void add_named(struct lines *lines, const struct esc_policy *policy, bool groups,
		      unsigned mask) {
	for (const struct esc_acl_entry *entry = policy->entries;
	     entry < policy->entries + policy->count; entry++)
		if (entry->is_group == groups)
			lines->items[lines->count++] =
				(struct line){ .type = groups ? "group" : "user",
					       .rights = entry->rights,
					       .effective = entry->rights & mask,
					       .named = entry };
}

static struct lines lines_of(const struct esc_policy *policy) {
	unsigned owner = policy->mode >> 6, mask = policy->mode >> 3 & 7, other = policy->mode & 7;
	unsigned group = policy->has_acl ? policy->group_rights : mask;
	struct lines lines = { { { "user", owner, owner } }, 1 };
	add_named(&lines, policy, false, mask);
	lines.items[lines.count++] =
		(struct line){ .type = "group", .rights = group, .effective = group & mask };
	add_named(&lines, policy, true, mask);
	if (policy->has_acl)
		lines.items[lines.count++] =
			(struct line){ .type = "mask", .rights = mask, .effective = mask };
	lines.items[lines.count++] =
		(struct line){ .type = "other", .rights = other, .effective = other };
	return lines;
}

static const char *letters_of(unsigned rights) {
	static const char *const letters[] = { "---", "--x", "-w-", "-wx",
					       "r--", "r-x", "rw-", "rwx" };
	return letters[rights & 7];
}

static struct esc_user_name name_of(bool is_group, uint32_t id, bool numeric) {
	if (!numeric)
		return esc_account_name(is_group ? ESC_GROUP : ESC_USER, id);
	struct esc_user_name number;
	snprintf(number.text, sizeof(number.text), "%" PRIu32, id);
	return number;
}

static void write_lines(struct esc_buf *buf, const char *prefix, const struct esc_policy *policy,
			bool numeric) {
	struct lines lines = lines_of(policy);
	for (const struct line *line = lines.items; line < lines.items + lines.count; line++) {
		esc_buf_printf(buf, "%s%s:", prefix, line->type);
		if (line->named)
			esc_buf_puts(buf,
				     name_of(line->named->is_group, line->named->id, numeric).text);
		esc_buf_printf(buf, ":%s", letters_of(line->rights));
		if (line->effective != line->rights)
			esc_buf_printf(buf, "\t#effective:%s", letters_of(line->effective));
		esc_buf_putc(buf, '\n');
	}
}

void esc_acl_write(struct esc_buf *buf, const struct esc_record *record, bool numeric) {
	esc_buf_printf(buf, "# file: %s\n# owner: %s\n# group: %s\n", record->name.text,
		       name_of(false, record->policy.uid, numeric).text,
		       name_of(true, record->policy.gid, numeric).text);
	write_lines(buf, "", &record->policy, numeric);
	if (record->has_defaults)
		write_lines(buf, "default:", &record->defaults, numeric);
	esc_buf_putc(buf, '\n');
}

static void out_lines(struct esc_json_writer *out, const struct esc_policy *policy, bool numeric) {
	struct lines lines = lines_of(policy);
	for (const struct line *line = lines.items; line < lines.items + lines.count; line++) {
		esc_out_open(out, NULL, '{');
		esc_out_text(out, "type", line->type);
		if (line->named) {
			esc_out_text(out, "name",
				     name_of(line->named->is_group, line->named->id, numeric).text);
			esc_out_number(out, "id", line->named->id);
		}
		esc_out_text(out, "rights", letters_of(line->rights));
		esc_out_text(out, "effective", letters_of(line->effective));
		esc_out_close(out, '}');
	}
}

void esc_acl_write_json(struct esc_buf *buf, const struct esc_record *record, bool numeric) {
	const struct esc_policy *policy = &record->policy;
	struct esc_json_writer out = { .buf = buf };
	char mode[8];
	snprintf(mode, sizeof(mode), "%04o", policy->mode);
	esc_out_open(&out, NULL, '{');
	esc_out_text(&out, "name", record->name.text);
	esc_out_text(&out, "owner", name_of(false, policy->uid, numeric).text);
	esc_out_number(&out, "uid", policy->uid);
	esc_out_text(&out, "group", name_of(true, policy->gid, numeric).text);
	esc_out_number(&out, "gid", policy->gid);
	esc_out_text(&out, "mode", mode);
	esc_out_open(&out, "entries", '[');
	out_lines(&out, policy, numeric);
	esc_out_close(&out, ']');
	esc_out_open(&out, "defaults", '[');
	if (record->has_defaults)
		out_lines(&out, &record->defaults, numeric);
	esc_out_close(&out, ']');
	esc_out_close(&out, '}');
}
