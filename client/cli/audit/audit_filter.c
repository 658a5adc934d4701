#include "client/cli/audit/audit_filter.h"

#include <fnmatch.h>

#include "client/cli/common/client.h"
#include "client/cli/common/parse_time.h"
#include "client/cli/print/stamp.h"
#include "core/model/user.h"

const struct esc_flag_spec esc_flag_user = { .name = "user",
					     .value = "USER",
					     .help = "only these users, between commas",
					     .repeatable = true };
const struct esc_flag_spec esc_flag_event = {
	.name = "event",
	.value = "EVENT",
	.help = "only these events, such as open or save",
	.choices = "open|read|check|create|save|clone|delete|tag|untag|retract|label|settings|"
		   "access|revoke|"
		   "regrant|"
		   "provider|flush|rotate|rotator|schedule|oidc-create|oidc-list|oidc-publish|oidc-"
		   "rotate|"
		   "oidc-revoke|login|token-create|token-delete|token-expire|key|backup|restore|"
		   "migrate|upgrade|repair|" ESC_EVENT_GAP,
	.repeatable = true
};
const struct esc_flag_spec esc_flag_outcome = { .name = "outcome",
						.value = "OUTCOME",
						.help = "only ok, denied or error",
						.choices = "ok|denied|error",
						.repeatable = true };
const struct esc_flag_spec esc_flag_since = {
	.name = "since", .value = "TIME", .help = "from then on: 7d, 1h30m, a date or RFC 3339"
};
const struct esc_flag_spec esc_flag_until = { .name = "until",
					      .value = "TIME",
					      .help = "before then" };

/* A misspelt word would match nothing, which reads as "no one did". */
static int add_word(struct esc_arena *arena, struct esc_words *words,
		    const struct esc_flag_spec *spec, struct esc_str word, struct esc_err *err) {
	for (struct esc_str rest = esc_str_of(spec->choices), choice; rest.len;) {
		esc_str_cut(rest, '|', &choice, &rest);
		if (esc_str_eq(choice, word)) {
			ESC_APPEND(arena, words->items, words->count, word);
			return 0;
		}
	}
	return esc_fail(err, -EINVAL, "unknown %s %s; use %s", spec->name, ESC_QUOTE(word),
			spec->choices);
}

/* A service has logins of its own, which may be spelt like this host's. */
static int add_user(struct esc_cli *cli, struct esc_audit_filter *filter, struct esc_str name,
		    struct esc_err *err) {
	uint32_t uid;
	int rc = esc_account_find(ESC_USER, name, &uid, err);
	if (rc == 0)
		ESC_APPEND(&cli->arena, filter->users, filter->user_count, uid);
	if (!name.len || !esc_cli_store_has_own_logins(cli))
		return rc;
	esc_err_clear(err);
	uid = esc_unmapped_id(name);
	ESC_APPEND(&cli->arena, filter->users, filter->user_count, uid);
	return 0;
}

static int add_item(struct esc_cli *cli, struct esc_audit_filter *filter,
		    const struct esc_flag_spec *spec, struct esc_str item, struct esc_err *err) {
	if (spec == &esc_flag_event || spec == &esc_flag_outcome)
		return add_word(&cli->arena,
				spec == &esc_flag_event ? &filter->kinds : &filter->outcomes, spec,
				item, err);
	return spec == &esc_flag_user ? add_user(cli, filter, item, err) : 0;
}

static int read_time(const struct esc_cli *cli, const struct esc_flag_spec *spec, int64_t *time,
		     struct esc_err *err) {
	const char *text = esc_cli_value(cli, spec, NULL);
	if (!text || esc_parse_time(text, esc_cli_switch(cli, &esc_flag_utc), time))
		return 0;
	return esc_fail(err, -EINVAL,
			"invalid time %s for --%s; give one such as 7d, 1h30m, 2025-01-31 or "
			"2025-01-31T09:00:00Z",
			ESC_QUOTE_TEXT(text), spec->name);
}

int esc_audit_filter_read(struct esc_cli *cli, struct esc_audit_filter *ret, struct esc_err *err) {
	*ret = (struct esc_audit_filter){ .since = INT64_MIN, .until = INT64_MAX };
	int rc = read_time(cli, &esc_flag_since, &ret->since, err);
	if (rc == 0)
		rc = read_time(cli, &esc_flag_until, &ret->until, err);
	if (rc == 0 && ret->since > ret->until)
		rc = esc_fail(err, -EINVAL, "--since is later than --until; swap them");
	for (size_t i = 0; rc == 0 && i < cli->flag_count; i++) {
		struct esc_str rest = esc_str_of(cli->flags[i].value), item;
		for (bool more = true; rc == 0 && more;) {
			more = esc_str_cut(rest, ',', &item, &rest);
			rc = add_item(cli, ret, cli->flags[i].spec, item, err);
		}
	}
	if (rc < 0)
		return ESC_USAGE;
	return cli->arena.exhausted ? esc_fail_memory(err) : 0;
}

static bool is_listed_or_any(const struct esc_words *words, struct esc_str word) {
	for (size_t i = 0; i < words->count; i++)
		if (esc_str_eq(words->items[i], word))
			return true;
	return !words->count;
}

/* Pulumi Cloud has other words, such as `environment-version-tag-update`. The first that fits. */
static struct esc_str normalise_kind(struct esc_str kind) {
	static const struct {
		const char *part, *ours;
	} words[] = {
		{ "open", "open" },       { "decrypt", "open" },
		{ "read", "read" },       { "schedule", "schedule" },
		{ "retract", "retract" }, { "version?tag?delete", "untag" },
		{ "version?tag", "tag" }, { "tag", "label" },
		{ "clone", "clone" },     { "rotate", "rotate" },
		{ "create", "create" },   { "update", "save" },
		{ "delete", "delete" },
	};
	ESC_ARENA(arena);
	for (size_t i = 0; esc_str_starts_nocase(kind, "environment") && i < ESC_COUNT(words); i++)
		if (fnmatch(esc_arena_printf(&arena, "*%s*", words[i].part).ptr,
			    esc_arena_copy(&arena, kind).ptr, FNM_CASEFOLD) == 0)
			return esc_str_of(words[i].ours);
	return kind;
}

bool esc_audit_filter_passes(const struct esc_audit_filter *filter, const struct esc_event *event) {
	if (event->time < filter->since || event->time >= filter->until)
		return false;
	/* The events that a gap stands for might have passed. */
	if (esc_str_is(event->kind, ESC_EVENT_GAP))
		return true;
	bool by_user = !filter->user_count;
	for (size_t i = 0; i < filter->user_count; i++)
		by_user |= filter->users[i] == event->uid;
	return by_user && is_listed_or_any(&filter->kinds, normalise_kind(event->kind)) &&
	       is_listed_or_any(&filter->outcomes, event->outcome);
}
