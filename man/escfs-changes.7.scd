escfs-changes(7)

# NAME

escfs-changes - changes that can stop a script, and how to upgrade

# DESCRIPTION

These are the changes since version 0.1.0 that can stop a script which followed its
manual. Each gives what you gain, and then the step to take. Except as listed here,
stored environments open as before.

# STORES

*Stores move to format 2.*
	Whoever can write to a store but lacks its key can no longer change what it
	serves. A directory moves by itself, and 0.1.0 cannot open it afterwards, so
	run *escfs backup* first to keep a way back. For etcd, update every host and then
	run *escfs upgrade*. New and restored stores have format 2 at once. See
	*escfs-upgrade*(1).

*backup replaces only a backup of the same store.*
	A wrong path cannot cost you a good one. Use one file for each store.

*backup of a store with a damaged item succeeds, with a warning.*
	The rest is still backed up. Use *escfs check* to detect damage.

*A running mount cannot be reloaded into this version.*
	The new one keeps an open file from mixing two contents. Unmount, mount again,
	and restart the containers that bind it. A mount needs Linux 5.6.

*A command that only reads, or has --dry-run, makes no store and no key.*
	A mistyped path no longer becomes an empty store. To make one, run *env init*
	or *apply*. *mount -o ro*, *oidc pem*, *oidc publish* and *oidc rotate* need a store
	that exists, so make an environment before you publish.

*A store on a network file system is refused.*
	SQLite can be damaged there. Stop all that uses it, and move the directory to a
	local disk.

# ACCESS

*Past revisions take rwx.*
	With *rx*, only the latest and the tagged revisions can be opened, compared or
	newly imported, so a replaced secret stays closed. Imports that are already
	pinned keep working. Tag the revision, give *rwx*, or run
	*escfs env settings set* _REF_ *history-readable true*.

*A save does not renew a grant.*
	A revocation now holds. The save succeeds, and warns that the environment does
	not open. Run *escfs env access regrant* _IMPORT_ _IMPORTER_. That is also the step
	after an import was deleted and made again. A user who cannot open the import
	is refused, and told of the missing grant.

*Another user's environment takes no secret without --allow-foreign-owner.*
	Someone who makes a name first is no longer handed what was meant for it. This
	applies to *env import*, and to a save that adds a secret, or an import that the
	owner cannot open. Add the flag. A mount and the REST API have none, so give a
	shared environment to root or to the owner of a trusted project.

*A project's owner is trusted only if root gave them the project.*
	A user could make a project's name first too. Otherwise, unless they own the org,
	their environments need *--allow-foreign-owner*, also in *apply*, and the project's
	default ACL applies only to what they create. For each project that a user owns, run
	*escfs env access* _ORG_/_PROJECT_/ *--owner* _USER_ as root, even if it was given before.

*Tokens and grants count only groups that the user database lists.*
	Leaving a group or losing an account now ends the access. Add the user to the
	group, or have root make the token with *--group*. A named user needs an account
	on each server; otherwise use a numeric *--user*.

*An open needs x on the org and the project, even from inside.*
	Closing one now reaches working directories and bind mounts. Give the reader
	*x*, or mount with *root=*.

*mount -o uid= needs root=.*
	No user gets every environment by accident. Name the environment, or write
	*root=/*.

*On a mount of a service, other local users can do less with its token.*
	Their imports end with their local *rx*. They cannot add or change a call of
	_pulumi-stacks_, a plug-in or a provider that takes an address, or make a
	deleted name again. Have the user who mounted save that, or give them a token of
	their own.

# SAVING

*Text that would be misread is refused.*
	That is a new number which would not read back as typed, such as _1.10_ or
	_01234_; a misspelt or repeated top-level key; a YAML tag or anchor on a value;
	and _fn::secret: top #rest_. Quote or correct it as the error says.

*Plain text that replaces a secret stays a secret.*
	A whole definition can no longer expose one, and a number there becomes a
	string. *apply* refuses it. Use *env set --plaintext* or *apply --allow-plaintext*;
	with *pulumi env*, remove the key first.

*A writer that fails saves nothing on a mount.*
	Half a definition is no longer published. Have the writer exit with 0. A
	definition that is the stored one cut in mid-line is refused by every way in;
	end it with a newline.

*env set stores what looks like a secret as one.*
	Passwords no longer land in clear. Add *--plaintext* to keep a value clear.

*A secret takes one PATH and one VALUE.*
	The words of a password cannot become keys. Repeat
	*--secret-file* _PATH_=_FILE_ to set several in one revision.

*An empty secret is refused.*
	A pipe that fails no longer blanks one. Add *--allow-empty*. A whole
	definition cannot empty a secret; use *env set --secret --allow-empty*.

*env set -f stores the file's exact bytes.*
	Keys and certificates stay whole. Add *--yaml* to parse the file.

*env set keeps 1.10, 007 and 1.0 as strings.*
	They read back as typed. Write _1.1_, _7_ and _1_ for the numbers.

*A PATH with a bare / is refused.*
	It made a new key, and left the old value live. Write _db.password_, or
	_["a/b"]_ for a key with a slash.

*env set refuses a PATH that starts with values.*
	It made a second _values_ inside the first. Write _db.user_, or
	_["values"].db.user_ to make that key.

*env import leaves booleans, numbers, plain words and host names in clear.*
	*run* no longer masks _true_ or _log_. A value whose key looks secret is still
	encrypted. Add *--secret-keys* '\*' to make them all secrets.

*env import expands ${NAME}, and merges YAML's <<.*
	Files read as their frameworks read them. Add *--no-expand*, or quote the key
	_<<_. A _.toml_ file is refused unless *--format* says how to read it.

*env version retract moves no tag by itself.*
	No tag lands on an empty, replaced or unreleased revision. Add
	*--replace-with* @_VERSION_.

# READING

*A path that does not exist is an error.*
	A misspelt key no longer reads as empty in *open*, *env get* and *env diff*. Test
	the exit status, or define the key as null.

*JSON refuses bytes that are not UTF-8.*
	They were replaced by U+FFFD in *open*, _values.json_ and REST replies. Use
	_fn::toBase64_, *-f string*, or the value's own file.

*Variables such as LD_PRELOAD and PATH are refused from another user's import.*
	Its owner can no longer run code as you. Set the variable in your own
	environment, by a reference if you trust it; see *escfs-open*(1).

*A flag that takes one value is refused if it is given twice.*
	No value is dropped. Give it once. Several *--env* to *run* are merged.

*eval --check prints [secret].*
	A check can run in a public log. Leave out *--check* to see the value.

*-f dotenv puts a value with $NAME in single quotes.*
	direnv and Compose now read it whole. A value that no quoting carries to all
	readers is refused; put it under _files_.

*run also masks secrets in JSON, URL and base64 encoding.*
	They stay out of logs. Add *-i* to pass one on through standard output.

*run --watch ends the command's whole process group.*
	No worker outlives its secrets. Start with *setsid* what must stay.

*export --watch uses the layout of --links.*
	A bind mount of the directory now follows changes. The files' paths stay; point
	tools that do not follow links, such as *find*, at _DIR_/..data.

*A descriptor of a bind-mounted file does not see a change.*
	It keeps the old bytes or fails with ESTALE, and never reads a mixture. Open
	the file again, or bind its directory.

*An earlier revision takes its rotators' live state.*
	A tag no longer serves a dead credential. If the rotator has since been removed,
	or changed and rotated, the revision fails; move the tag or the pin.

# PROVIDERS

*Plug-ins and loopback are for environments of root and the store's owner.*
	Other users cannot borrow the host's authority. List their environments in
	*plugins.*_NAME_*.environments* or *network.loopback*; see *escfs-config*(5).

*A vendor's error text takes rwx, and is never logged.*
	A secret that it echoes stays hidden. Read it from *escfs open*, and not from
	_.esc/errors_ or a log.

*aws-login calls a regional STS endpoint.*
	Its sessions work in opt-in regions. Let that host through the firewall, or set
	*endpoints.aws_sts*. *AWS_USE_FIPS_ENDPOINT* now takes effect.

*aws-iam refuses a userArn in another account than its login's.*
	No key is made for a namesake. Correct the ARN. A rotation may wait 20 seconds
	for the new key to work.

*A login or a leased secret is reused for an hour at most.*
	One that was revoked heals. Give a Vault role a *token_ttl*, so that tokens do not
	pile up.

*A throttled call is tried for up to 30 seconds.*
	A burst succeeds. Allow for that in time-outs.

*A new store, or key rotate, refuses a Vault before 1.13.*
	Upgrading Vault cannot lock the store. Upgrade it first.

*An OIDC token is dated a minute early.*
	A host with a fast clock can log in. Compare _exp_ with the time, and not with _iat_.

*An input that is not UTF-8 fails a plug-in or a JSON request.*
	It is no longer sent damaged. Use _fn::toBase64_.

*The postgres rotator verifies the server's certificate.*
	The managing password cannot be intercepted. Off loopback, give
	*caCertificate* for a private authority, or set *sslMode*. A server with no TLS
	must not ask for the password in clear; use scram-sha-256 there.

# THE SERVER AND THE LOG

*REST refuses a parameter or a member that it would ignore.*
	A reply is always to the question that was asked. Drop it from the request.

*A bad token always gets 401, and never 429.*
	A revocation is not taken for an outage. Alert on *escfs_failed_logins_total*.

*An unsaved definition may take 96 MiB to evaluate.*
	No caller can exhaust a server. Save a larger one, and open that.

*A user's refusals are summarised past the first 100.*
	No caller can flood the log. Add up *count*.

*In etcd, the log keeps to a quarter of the quota.*
	It can no longer stop the cluster; the oldest records give way to a _gap_, and
	escfs compacts etcd's history once half the quota is in use. Raise the quota or
	export the log; see *escfs-etcd*(7).

*An audited path ends at the first secret object.*
	Keys that come from a secret stay out of the log. Match on the shorter path.

*unmount exits with 1 if audit records were lost.*
	The loss is known. It still unmounts, so ignore the status if you do not mind.

*audit shows a damaged record as a gap, and succeeds.*
	The rest of the log stays readable. Use *audit verify* to detect damage.

# PULUMI CLOUD

*An open is sent once.*
	A retry could mint credentials twice. Repeat the command after a 5xx.

*env provider --create first prints "Environment created:".*
	The output is that of *esc*. Skip the line. Likewise, the JSON of
	*env version history* has _"tags": null_ for a revision with none.

# SEE ALSO

*escfs*(1), *escfs-upgrade*(1)
