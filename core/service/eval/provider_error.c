#include "core/service/eval/provider_error.h"

#include "core/service/txn/authz.h"

bool esc_provider_error_is_for_caller(const struct esc_provider_error *provider_error,
				      struct esc_service *service,
				      const struct esc_caller *caller) {
	ESC_HELD(held);
	return esc_authz_find(service, caller, &provider_error->declarer.name, ESC_MAY_OPEN, &held,
			      &(struct esc_err){ 0 }) == 0;
}

/* False if the policy cannot be read. */
static bool read_policy(struct esc_service *service, const struct esc_record *importer,
			struct esc_name name, struct esc_policy *ret) {
	struct esc_err ignored = { 0 };
	ESC_HELD(held);
	if (esc_cache_depend(&service->cache, esc_str_of(importer->name.text),
			     esc_str_of(name.text), &ignored) != 0 ||
	    esc_catalog_record(service, &name, ESC_BLOCKING, &held, &ignored) != 0)
		return false;
	*ret = ((const struct esc_record *)held->content)->policy;
	return true;
}

/* The importer and the declaring environment are in one org. */
bool esc_provider_error_is_for_readers(const struct esc_provider_error *provider_error,
				       struct esc_service *service,
				       const struct esc_record *importer) {
	const struct esc_name *name = &provider_error->declarer.name;
	struct esc_policy own, project, importers_project;
	if (!read_policy(service, importer, *name, &own) ||
	    !esc_policy_eq(&own, &importer->policy) ||
	    !read_policy(service, importer, esc_name_ancestor(name, ESC_PROJECT), &project))
		return false;
	if (!project.has_acl && (project.mode & 0111) == 0111)
		return true;
	return read_policy(service, importer, esc_name_ancestor(&importer->name, ESC_PROJECT),
			   &importers_project) &&
	       esc_policy_eq(&project, &importers_project);
}

void esc_provider_error_write(struct esc_buf *buf,
			      const struct esc_provider_error *provider_error) {
	esc_buf_printf(buf, "%s: error: the provider failed: %s: %s\n",
		       provider_error->declarer.name.text, ESC_QUOTE(provider_error->provider),
		       provider_error->reason);
}

const char *esc_provider_error_reason(const struct esc_provider_result *result,
				      const struct esc_origin *declarer,
				      struct esc_service *service,
				      const struct esc_caller *caller) {
	/* The caller wrote a definition that is not saved. */
	if (!esc_provider_result_has_vendor_text(result) || declarer->name.level != ESC_ENV)
		return result->full_reason;
	ESC_HELD(held);
	bool may_save = esc_authz_find(service, caller, &declarer->name, ESC_MAY_SAVE, &held,
				       &(struct esc_err){ 0 }) == 0 &&
			esc_id_eq(&((const struct esc_record *)held->content)->id, &declarer->id);
	return may_save ? result->full_reason : result->answer.failure;
}

void esc_provider_error_write_hint(struct esc_buf *buf, const struct esc_origin *declarer) {
	esc_buf_printf(buf,
		       "%s: note: `escfs open` shows the provider's own message to a user with "
		       "rwx\n",
		       declarer->name.text);
}
