/* A token is its prefix and then, in hexadecimal, its list's number and random bytes. */
#include "core/service/token/token_list.h"

#include <openssl/crypto.h>
#include <openssl/rand.h>

#include "core/base/digest.h"
#include "core/service/runtime/metadata_json.h"

/* No name in the tree has a colon, so the cache can tell them apart. */
#define ITEM_PREFIX "token:"

enum {
	PREFIX_BYTES = sizeof(ESC_TOKEN_PREFIX) - 1,
	NUMBER_DIGITS = 16,
	RANDOM_BYTES = (ESC_TOKEN_BYTES - PREFIX_BYTES - NUMBER_DIGITS) / 2,
	ID_DIGITS = sizeof(struct esc_token_id) - 1,
};

struct item_name {
	char text[sizeof(ITEM_PREFIX) + NUMBER_DIGITS];
};

static struct item_name item_name_of(const char *id) {
	struct item_name name = { ITEM_PREFIX };
	memcpy(name.text + strlen(ITEM_PREFIX), id, NUMBER_DIGITS);
	return name;
}

static void write_number(const char *user, char *text) {
	struct esc_digest number = esc_digest_of(esc_str_of(user));
	esc_hex(number.bytes, NUMBER_DIGITS / 2, text);
}

int esc_token_generate(const char *user, struct esc_arena *arena, struct esc_str *ret,
		       struct esc_err *err) {
	char *text = esc_arena_chars(arena, ESC_TOKEN_BYTES);
	unsigned char *random = ESC_NEW(arena, unsigned char, RANDOM_BYTES);
	if (!text || !random)
		return esc_fail_memory(err);
	if (RAND_priv_bytes(random, RANDOM_BYTES) != 1)
		return esc_fail(err, -EIO, "OpenSSL has no random bytes");
	write_number(user, stpcpy(text, ESC_TOKEN_PREFIX));
	esc_hex(random, RANDOM_BYTES, text + PREFIX_BYTES + NUMBER_DIGITS);
	*ret = (struct esc_str){ text, ESC_TOKEN_BYTES };
	return 0;
}

bool esc_token_identify(struct esc_str text, struct esc_token_id *ret) {
	if (text.len != ESC_TOKEN_BYTES || !esc_str_starts(text, ESC_TOKEN_PREFIX))
		return false;
	for (size_t i = PREFIX_BYTES; i < text.len; i++)
		if (esc_hex_value(text.ptr[i]) < 0)
			return false;
	struct esc_digest hash = esc_digest_of(text);
	memcpy(ret->text, text.ptr + PREFIX_BYTES, NUMBER_DIGITS);
	esc_hex(hash.bytes, sizeof(hash.bytes), ret->text + NUMBER_DIGITS);
	return true;
}

static bool decode_token(json_t *json, struct esc_arena *arena, struct esc_token_record *token) {
	json_int_t issued, expires, uid = 0;
	json_t *groups;
	token->host = "";
	if (json_unpack(json, "{ss ss ss ss ss sI sI so s?s s?I}", "id", &token->id, "name",
			&token->name, "user", &token->user, "issuer", &token->issuer, "parent",
			&token->parent, "issued", &issued, "expires", &expires, "groups", &groups,
			"host", &token->host, "uid", &uid) < 0 ||
	    strlen(token->id) != ID_DIGITS ||
	    (*token->parent && strlen(token->parent) != ID_DIGITS))
		return false;
	const char **texts[] = { &token->id,     &token->name,   &token->user,
				 &token->issuer, &token->parent, &token->host };
	for (size_t i = 0; i < ESC_COUNT(texts); i++)
		*texts[i] = esc_arena_strdup(arena, *texts[i]);
	token->issued = issued;
	token->expires = expires;
	token->uid = (uid_t)uid;
	token->has_no_account = json_is_true(json_object_get(json, "no_account"));
	for (size_t i = 0; i < json_array_size(groups); i++) {
		struct esc_token_group group;
		int membership;
		if (json_unpack(json_array_get(groups, i), "[si]", &group.name, &membership) < 0 ||
		    membership < ESC_GIVEN || membership > ESC_WITHHELD)
			return false;
		group.name = esc_arena_strdup(arena, group.name);
		group.membership = (enum esc_membership)membership;
		ESC_APPEND(arena, token->groups, token->group_count, group);
	}
	return true;
}

static int decode(struct esc_metadata_item metadata, struct esc_arena *arena,
		  struct esc_token_list *ret, struct esc_err *err) {
	*ret = (struct esc_token_list){ .metadata = metadata };
	json_auto_t *json = esc_metadata_decode(&metadata);
	bool is_sound = !metadata.version || json_is_array(json);
	for (size_t i = 0; is_sound && i < json_array_size(json); i++) {
		struct esc_token_record token = { 0 };
		is_sound = decode_token(json_array_get(json, i), arena, &token);
		ESC_APPEND(arena, ret->tokens, ret->count, token);
	}
	if (arena->exhausted)
		return esc_fail_memory(err);
	return is_sound ? 0 : esc_fail(err, -EIO, "cannot read the store's tokens");
}

int esc_token_list_read(struct esc_service *service, const char *id, struct esc_arena *arena,
			struct esc_token_list *ret, struct esc_err *err) {
	struct esc_metadata_item metadata;
	int rc = ESC_REPO_CALL(service, metadata, NULL, esc_str_of(item_name_of(id).text), arena,
			       &metadata, err);
	return rc != 0 ? rc : decode(metadata, arena, ret, err);
}

int esc_token_list_read_by_user(struct esc_service *service, const char *user,
				struct esc_arena *arena, struct esc_token_list *ret,
				struct esc_err *err) {
	struct esc_token_id id;
	write_number(user, id.text);
	return esc_token_list_read(service, id.text, arena, ret, err);
}

int esc_token_lists_read(struct esc_service *service, struct esc_arena *arena,
			 struct esc_token_list **ret, size_t *ret_count, struct esc_err *damage,
			 struct esc_err *err) {
	struct esc_metadata_items metadata_items = { 0 };
	int rc = ESC_REPO_CALL(service, metadata_items, NULL, ESC_STR(ITEM_PREFIX), arena,
			       &metadata_items, err);
	if (metadata_items.lacks_damaged)
		rc = esc_damage_defer(rc, damage, err);
	if (rc != 0)
		return rc;
	struct esc_token_list *lists = ESC_NEW(arena, struct esc_token_list, metadata_items.count);
	if (!lists)
		return esc_fail_memory(err);
	for (size_t i = 0; rc == 0 && i < metadata_items.count; i++)
		rc = decode(metadata_items.items[i], arena, &lists[i], err);
	*ret = lists;
	*ret_count = rc == 0 ? metadata_items.count : 0;
	return rc;
}

static json_t *encode_token(const struct esc_token_record *token) {
	json_t *groups = json_array();
	for (size_t i = 0; i < token->group_count; i++) {
		const struct esc_token_group *group = &token->groups[i];
		if (json_array_append_new(groups,
					  json_pack("[si]", group->name, group->membership)) < 0) {
			json_decref(groups);
			return NULL;
		}
	}
	return json_pack("{ss ss ss ss ss sI sI so ss sI sb}", "id", token->id, "name", token->name,
			 "user", token->user, "issuer", token->issuer, "parent", token->parent,
			 "issued", (json_int_t)token->issued, "expires", (json_int_t)token->expires,
			 "groups", groups, "host", token->host, "uid", (json_int_t)token->uid,
			 "no_account", token->has_no_account);
}

void esc_token_list_store(const struct esc_token_list *list, struct esc_transaction *transaction) {
	json_auto_t *json = json_array();
	for (size_t i = 0; i < list->count; i++)
		if (list->tokens[i].id &&
		    json_array_append_new(json, encode_token(&list->tokens[i])) < 0)
			transaction->arena->exhausted = true;
	struct esc_metadata_item metadata = list->metadata;
	metadata.value = esc_metadata_encode(transaction->arena, json);
	metadata.is_announced = true;
	if (json_array_size(json))
		esc_transaction_put_metadata(transaction, NULL, metadata);
	else
		esc_transaction_remove_metadata(transaction, NULL, metadata);
}

void esc_token_record_audit(const struct esc_token_record *token, const char *kind,
			    struct esc_transaction *transaction) {
	struct esc_str detail =
		esc_arena_printf(transaction->arena, "%s of %s", token->name, token->user);
	esc_transaction_audit(transaction, transaction->record,
			      (struct esc_event){ .kind = esc_str_of(kind), .detail = detail });
}

struct wanted {
	struct esc_service *service;
	const char *id;
};

static int load(void *context, struct esc_cached *item, struct esc_err *err) {
	const struct wanted *wanted = context;
	struct esc_token_list *list = item->content;
	int rc = esc_token_list_read(wanted->service, wanted->id, &item->arena, list, err);
	item->is_miss = rc == 0 && !list->count;
	return rc;
}

static const struct esc_token_record *token_in(const struct esc_token_list *list, const char *id) {
	for (size_t i = 0; i < list->count; i++)
		if (CRYPTO_memcmp(list->tokens[i].id, id, ID_DIGITS) == 0)
			return &list->tokens[i];
	return NULL;
}

static void invalidate(struct esc_service *service, struct esc_str name) {
	ESC_AUTO(esc_name_set_done) struct esc_name_set owners = { 0 };
	esc_cache_invalidate(&service->cache, &(struct esc_changes){ .names = { &name, 1 } },
			     &owners);
}

/* A token that the cache lacks is looked for in the store too, since the cache may lag. */
static int find(struct esc_service *service, const char *id, enum esc_blocking blocking,
		struct esc_cached **ret_list, const struct esc_token_record **ret,
		struct esc_err *err) {
	struct item_name name = item_name_of(id);
	struct esc_str key = esc_str_of(name.text);
	struct wanted wanted = { service, id };
	struct esc_fetch fetch = { .key = key,
				   .owner = key,
				   .blocking = blocking,
				   .content_size = sizeof(struct esc_token_list),
				   .load = load,
				   .context = &wanted };
	int rc = esc_cache_get(&service->cache, &fetch, ret_list, err);
	if (rc != 0 || (*ret = token_in((*ret_list)->content, id)))
		return rc;
	if (blocking == ESC_NONBLOCKING)
		return ESC_WOULD_BLOCK;
	ESC_ARENA(arena);
	struct esc_token_list stored;
	rc = esc_token_list_read(service, id, &arena, &stored, err);
	if (rc != 0 || !token_in(&stored, id))
		return rc;
	invalidate(service, key);
	esc_cached_release(ret_list);
	rc = esc_cache_get(&service->cache, &fetch, ret_list, err);
	*ret = rc == 0 ? token_in((*ret_list)->content, id) : NULL;
	return rc;
}

int esc_token_chain_find(struct esc_service *service, const char *id, int64_t now,
			 enum esc_blocking blocking, struct esc_token_chain *ret,
			 struct esc_err *err) {
	for (size_t i = 0; i < ESC_TOKEN_GENERATIONS_MAX; i++) {
		int rc = find(service, id, blocking, &ret->lists[i], &ret->tokens[i], err);
		if (rc != 0 || !ret->tokens[i] || ret->tokens[i]->expires <= now)
			return rc;
		id = ret->tokens[i]->parent;
		if (!*id) {
			ret->count = i + 1;
			break;
		}
	}
	return 0;
}

void esc_token_chain_done(struct esc_token_chain *chain) {
	for (size_t i = 0; i < ESC_TOKEN_GENERATIONS_MAX; i++)
		esc_cached_release(&chain->lists[i]);
}

void esc_token_lists_invalidate(struct esc_service *service, const struct esc_changes *changes) {
	for (size_t i = 0; i < changes->metadata_items.count; i++)
		if (esc_str_starts(changes->metadata_items.items[i], ITEM_PREFIX))
			invalidate(service, changes->metadata_items.items[i]);
}
