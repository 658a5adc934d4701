escfs-cloud(7)

# NAME

escfs-cloud - use Pulumi Cloud or another ESC service as the store

# SYNOPSIS

*escfs --store* _URL_ _COMMAND_...

# DESCRIPTION

escfs can work on environments that live in Pulumi Cloud, or in any service with
the ESC API. Log in once, and then use the usual commands:

```
$ escfs login https://api.pulumi.com
$ escfs env ls
$ escfs run myorg/app/prod -- ./server
```

To use a service without logging in, set *PULUMI_ACCESS_TOKEN* and give the
service's *https://* address to *--store*. *escfs-login*(1) covers tokens. You can
also mount a service; see *escfs-mount*(1).

The service keeps the definitions and keys, runs the providers, and decides what
your token may do. This page describes how commands behave as a result. It does
not apply to *escfs-serve*(1), with which escfs uses its own protocol; see
*escfs-api*(7).

# COMMANDS

These commands work: *open*, *run*, *audit*, and the *env* commands *ls*, *init*,
*get*, *diff*, *set*, *rm*, *edit*, *import*, *provider*, *encrypt*, *clone*,
*tag*, *version*, *settings*, *referrer*, *rotate* and *schedule*.

These are refused, because the ESC API has no equivalent: *apply*, *env access*,
*env flush*, *env rotate --revoke*, *audit verify*, *oidc* and *token*.

Some commands behave differently than on an escfs store:

*open*, *run*
	The service runs all of the environment's providers, even if you ask for
	one path. *--lifetime* sets the duration of the session, which is 2h by
	default. A mount asks for twice the sum of its *ttl* and *offline* options,
	but at least 5m and at most 2h.

*env get*, *env diff*
	Showing values needs the service's *open* permission. *--definition* needs
	only *read*.

*env set*, *env rm*, *env import*, *env edit*
	A save succeeds only if the revision that was edited is still the latest,
	which escfs checks with its ETag. If someone else saved first, *set*, *rm*
	and *import* redo their change on the new revision, and *edit* keeps your
	text in a file. *edit -f* overwrites without checking.

*env init -f*
	The file is checked before the environment is created. If the save fails
	anyway, the empty environment remains.

*env version retract --before*
	Revisions are retracted one at a time. If the command fails partway, run it
	again.

*env referrer list*
	The list has environments, but no stacks.

*audit*
	The command reads one org's records about environments, and you must be an
	admin of that org. Each record has its user in *detail*. *--user* takes the
	service's login names, while *--event* takes the event names of escfs. If
	you give a reference, escfs matches it against the names in each record's
	description, and also keeps records that name no environment.

# PERMISSIONS OF THE TOKEN

*open*, *run*, *env get* and a mount need a token that may read and open the
environment. *env set* and *env edit* need one that may write it.

If the service denies the token one part of an environment, only the commands
that need that part are affected:

[[ *Denied*
:[ *Effect*
|  Settings
:  *env settings* fails. *migrate* reports that deletion protection is unknown.
|  Environment tags
:  *env tag* fails. *migrate* reports that it could not read them.
|  The list of revision tags
:  *env version tag ls* fails.
|  The list of revisions
:  *env version*, *migrate* and _.esc/history_ in a mount fail.

# WHEN THE SERVICE FAILS

[[ *The service*
:[ *What escfs does*
|  answers 401
:  It tells you to log in.
|  answers 403, 404 or 409
:  It reports an error that names the environment.
|  answers 429
:  It makes up to three attempts, and honours Retry-After.
|  answers 5xx, or drops the connection
:  It makes up to three attempts at a read. It does not repeat a save, or an open, which may create credentials.
|  does not answer
:  It gives up after 10 s, or after 60 s for an evaluation and 5 min for a rotation.

escfs never uses a truncated reply. If a request failed but the service may still
have made the change, the error message says so.

# NOTES

Secrets
	escfs sends secrets to the service unencrypted inside TLS, and they must be
	UTF-8. If a secret in a definition contains *$$* or *${*, escfs has the
	service encrypt and decrypt it separately from the text. The secret then
	means what *escfs-language*(5) says.

Names and revision numbers
	An environment or a tag is not listed if escfs does not allow its name.
	Revision numbers may have gaps, but *migrate* refuses such an environment.

Environments that are deleted and created again
	escfs uses an environment's first revision to tell it from an earlier
	environment of the same name. If the token may not list revisions, escfs uses
	the org's listing instead. When the token gains or loses the right to list
	revisions, the environment's local permissions therefore reset to 0700. A
	mount hides an environment that it cannot identify in either way.

# SEE ALSO

*escfs*(1), *escfs-login*(1), *escfs-mount*(1), *escfs-backup*(1),
*escfs-serve*(1), *escfs-config*(5)
