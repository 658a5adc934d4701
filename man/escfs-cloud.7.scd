escfs-cloud(7)

# NAME

escfs-cloud - use Pulumi Cloud or another ESC service as the store

# SYNOPSIS

*escfs login* [_URL_] [*--default-org* _ORG_]

*escfs login* [_URL_] *--oidc-token file://*_FILE_ *--oidc-org* _ORG_

*escfs login --shared*

*escfs logout* [_URL_ | *--all*]

*escfs --store* _URL_ _COMMAND_...

# DESCRIPTION

A store that is an *https://* address is an ESC service. The service keeps the
definitions and keys, runs the providers, and decides what the token may do.

```
$ escfs login https://api.pulumi.com
$ escfs env ls
$ escfs run myorg/app/prod -- ./server
```

*escfs mount* works too; see A MOUNT OF A SERVICE in *escfs-mount*(1).

*escfs has not been tried against the live Pulumi Cloud service.* It is tested
against a mock that gives the replies which Pulumi documents, and against the
standard routes of *escfs-serve*(1).

With *escfs-serve*(1), escfs uses a protocol of its own; see *escfs-api*(7). LOGGING IN
and TOKENS apply to that too; COMMANDS and FAILURES describe other services.

# LOGGING IN

*login* checks a token, stores it, and sets *store* in _config.yaml_, leaving
every other line as it is. It warns if that replaces a store in use. The token
is the first of *PULUMI_ACCESS_TOKEN*, a stored one that the service still
accepts, and one typed at a prompt or given on standard input. To change
accounts, log out first.

Without a _URL_, the service is the first of *PULUMI_BACKEND_URL*, *PULUMI_API*,
the store in use if that is a service, the account of *esc* or *pulumi*, and
*https://api.pulumi.com*.

*-c*, *--cloud-url* _URL_
	The same as the operand.

*--default-org* _ORG_
	The org of a reference that names none. Otherwise that is the one in
	Pulumi's _config.json_, else the service's default, else the login.

*--shared*
	Use the service that *pulumi* is logged in to. The token stays in Pulumi's
	file, so escfs follows its renewals.

*--oidc-token file://*_FILE_, *--oidc-org* _ORG_
	Exchange the OIDC token in _FILE_ for an access token of _ORG_. The token
	itself is refused as an argument; *file:///dev/stdin* reads a pipe.

*--oidc-team* _TEAM_, *--oidc-user* _USER_
	Ask for a token of that team or user.

*--oidc-expiration* _DURATION_
	How long the access token lasts. Unless the service gives a refresh token too, run
	*login* again to renew it.

There is no *--insecure*. Name a private authority with *ca_file* in the
*network* section of _config.yaml_.

*logout* deletes the stored token of a service, or with *--all* of each, from
Pulumi's file too. It does not revoke the token. If _config.yaml_ names that
service, *store* goes back to what it was before *login*.

# TOKENS

A command uses the first of *PULUMI_ACCESS_TOKEN*, the token that *login*
stored, and the one in Pulumi's _credentials.json_. The variable is sent to
whichever service is the store; a stored token only to the URL that it was
stored for. No token is taken from an argument. A *unix:* socket gets only the variable,
and only once it has refused the user without it.

*http://* is refused unless the host is *localhost* or a loopback address, and
then no proxy is used. No redirect to another host is followed.

When a stored token is refused, escfs reads the files again, so a mount goes on
after a new *login*. If they hold a refresh token, it gets a new access token with
that, and stores both in the file that they came from.

With *PULUMI_CREDENTIAL_STORE*, *pulumi* encrypts its _credentials.json_ under a key that
is meant for it alone. What needs that file then fails and says so: give escfs its own
token with *escfs login* _URL_. *logout* cannot delete from the file, and points to
*pulumi logout*; it exits with 1 if escfs had nothing of its own to delete.

# SCOPES

A token that may read and open an environment is enough for *open*, *run*, *env get* and a
mount, and one that may write it for *env set* and *env edit*. Where the service refuses a
part of an environment, only what needs that part fails:

[[ *Refused*
:< *Then*
|  settings
:  *env settings* fails, and *migrate* reports that deletion protection is unknown
|  environment tags
:  *env tag* fails, and *migrate* reports it
|  the list of revision tags
:  *env version tag ls* fails
|  the list of revisions
:  *env version* and *migrate* fail, and so does _.esc/history_ in a mount

Without the first revision, escfs tells an environment from an earlier one of the same
name by the org's listing. If the token gains or loses the right to list revisions, the
environment's local permissions reset to 0700. A mount does not show an environment
that it can identify in neither way.

# COMMANDS

*open*, *run* and these *env* commands work: *ls*, *init*, *get*, *diff*, *set*,
*rm*, *edit*, *import*, *provider*, *encrypt*, *clone*, *tag*, *version*,
*settings*, *referrer*, *rotate* and *schedule*. So does *audit*. They differ
from a store of escfs as follows.

*open*, *run*
	One session runs all of the environment's providers, even for one path.
	*--lifetime* is the session's duration, 2h by default. A mount asks for twice
	the sum of *ttl* and *offline*, from 5m to 2h.

*env get*, *env diff*
	Values take the *open* permission. *--definition* takes only *read*.

*env set*, *env rm*, *env import*, *env edit*
	A save carries the ETag of the revision that was edited. If someone else
	saves first, the first three edit again, and *edit* keeps your text in a
	file. *edit -f* overwrites.

Secrets
	They travel to the service in clear inside TLS, and must be UTF-8. Where a
	definition spells a secret with *$$* or *${*, escfs has the service encrypt
	and decrypt it apart from the text, so that it means what
	*escfs-language*(5) says.

*env init -f*
	The file is checked first. If saving it still fails, the empty environment
	remains.

*env version retract --before*
	Retracts one revision at a time. After a failure, run it again.

*env referrer list*
	Shows environments, and no stacks.

*audit*
	Reads one org's records about environments, and takes an admin of that org.
	The user is in *detail*. *--user* takes the service's logins, and *--event*
	escfs's own words. A reference
	selects by the names in each record's description, and keeps the records
	that name no environment.

An environment or a tag whose name escfs does not allow is not listed. Revision numbers
may have gaps, but *migrate* refuses such an environment.

*apply*, *env access*, *env flush*, *env rotate --revoke*, *audit verify*,
*oidc* and *token* are refused, since the API has nothing for them.

# FAILURES

[[ *The service*
:< *Result*
|  answers 401
:  advice to log in
|  answers 403, 404 or 409
:  an error that names the environment
|  answers 429
:  up to three attempts, heeding Retry-After
|  answers 5xx, or breaks off
:  up to three attempts at a read; one at a save, and at an open, which may make credentials
|  is silent
:  an error after 10 s; 60 s for an evaluation, 5 min for a rotation

A reply that is cut short is never used. If a change may have been made although
its request failed, the message says so.

# FILES

_credentials.json_, beside _config.yaml_
	What *login* stores. Its mode is 0600.

_~/.pulumi/credentials.json_, _~/.pulumi/.esc/credentials.json_, _~/.pulumi/config.json_
	Pulumi's tokens, the account of *esc*, and default orgs. *PULUMI_HOME*
	replaces _~/.pulumi_, and *PULUMI_CREDENTIALS_PATH* the folder of the first and the last.

# SEE ALSO

*escfs*(1), *escfs-config*(5), *escfs-serve*(1), *escfs-backup*(1)
