#include "core/lang/data.h"
#include "core/lang/edit.h"
#include "core/lang/literal.h"
#include "core/lang/parse.h"
#include "core/lang/secrecy.h"

struct job {
	const struct esc_importing *importing;
	struct esc_arena *arena;
	const struct esc_node *call_key; /* the first key that a definition would take for a call */
};

static const struct esc_node *string(const struct job *job, struct esc_str text, bool secret) {
	struct esc_arena *arena = job->arena;
	if (secret && job->importing->hides_secrets) {
		struct esc_collector mask = { arena, { ESC_ARRAY, .is_flow = true } };
		esc_collect(&mask, NULL, esc_node_scalar(arena, ESC_STRING, ESC_STR("secret")));
		return esc_node_pair(arena, ESC_SECRET_KEY, esc_collected(&mask));
	}
	const struct esc_node *node =
		esc_node_scalar(arena, ESC_STRING, esc_literal_escape(arena, text));
	return secret ? esc_node_pair(arena, ESC_SECRET_KEY, node) : node;
}

static const struct esc_node *scalar(const struct job *job, const struct esc_node *data,
				     bool sensitive) {
	bool may_hide = !job->importing->is_plaintext;
	if (data->kind == ESC_STRING)
		return string(job, data->text, may_hide && (sensitive || data->text.len));
	bool secret = may_hide && sensitive;
	if (data->kind != ESC_NUMBER ||
	    (!secret && esc_literal_keeps_number(job->arena, data->text)))
		return data;
	return esc_node_pair(job->arena, esc_function_name(ESC_FN_FROM_JSON),
			     string(job, data->text, secret));
}

/* The expression that gives the data. `old` is what stands in its place now, or NULL. */
static const struct esc_node *express(struct job *job, const struct esc_node *data,
				      const struct esc_node *old, bool is_top, bool sensitive) {
	sensitive |= esc_node_is_secret(old);
	if (!esc_node_is_collection(data))
		return scalar(job, data, sensitive);
	struct esc_collector made = { job->arena, { data->kind } };
	ESC_AUTO(esc_map_done) struct esc_map olds = { 0 };
	esc_index_entries(job->arena, old, is_top, &olds);
	const struct esc_node *item = old && old->kind == ESC_ARRAY ? old->first : NULL;
	for (const struct esc_node *entry = data->first; entry; entry = entry->next) {
		if (!entry->key) {
			esc_collect(&made, NULL, express(job, entry, item, false, sensitive));
			item = item ? item->next : NULL;
			continue;
		}
		struct esc_str name = entry->key->text;
		if (!job->call_key && esc_str_starts_nocase(name, ESC_FUNCTION_PREFIX))
			job->call_key = entry->key;
		esc_collect(&made, is_top ? entry->key : string(job, name, false),
			    express(job, entry, esc_map_get(&olds, name), false,
				    sensitive || esc_key_suggests_secret(name)));
	}
	return esc_collected(&made);
}

static int refuse_call(const struct esc_node *key, struct esc_err *err) {
	const struct esc_place *place = &key->place;
	esc_err_prefix(err, "a key that starts with fn:: is not data; save a definition with "
			    "`escfs env edit -f`");
	return place->source ? esc_fail(err, -EINVAL, "%s, line %u", ESC_QUOTE(place->source->name),
					place->begin.line)
			     : -EINVAL;
}

static bool is_definition(const struct esc_node *data) {
	const struct esc_node *values = esc_node_member(data, ESC_VALUES);
	return values && values->kind == ESC_OBJECT &&
	       data->count == 1U + (esc_node_member(data, ESC_IMPORTS) != NULL);
}

int esc_data_import(const struct esc_importing *importing, struct esc_arena *arena,
		    struct esc_str *text, struct esc_err *err) {
	ESC_ARENA(scratch);
	struct job job = { importing, &scratch };
	struct esc_path path = importing->path;
	if (!path.count && importing->data->kind != ESC_OBJECT)
		return esc_fail(err, -EINVAL, "the file holds a list; give it a name with --path");
	if (!path.count && is_definition(importing->data))
		return esc_fail(err, -EINVAL,
				"the file looks like a definition; save it with `escfs env edit "
				"-f`, or give its data a place with --path");
	struct esc_draft draft;
	int rc = esc_draft_read(&scratch, *text, &draft, err);
	if (rc < 0)
		return rc;
	bool sensitive = false;
	for (size_t i = 0; i < path.count; i++)
		sensitive |= esc_key_suggests_secret(path.steps[i].key);
	const struct esc_node *value = express(&job, importing->data, esc_draft_find(&draft, path),
					       !path.count, sensitive);
	return job.call_key ? refuse_call(job.call_key, err)
			    : esc_draft_merge(&draft, path, value, arena, text, err);
}
