escfs-changes(7)

# NAME

escfs-changes - changes that can stop a script, and how to upgrade

# DESCRIPTION

Read this page before you upgrade from version 0.1.0. It lists every change that
can stop a script that followed the manual of that version. Each entry says what
changed, what you gain, and what to do. Unless an entry says otherwise, stored
environments open as before.

Most installations need these steps:

. Run *escfs backup* with the old version, so that you can go back.
. Install the new version. If the store is in etcd, install it on every host and
  then run *escfs upgrade*. If you use *escfs serve*, upgrade its clients first.
. Unmount and mount again, and restart the containers that bind the mount.
. Check your scripts against the sections below.

# STORES AND MOUNTS

*Stores move to format 2.*
	Someone who can write to a store but lacks its key can no longer change
	the values that it serves. A store in a directory is upgraded
	automatically, and 0.1.0 cannot open it afterwards. New and restored stores
	start in format 2.

	Upgrade: run *escfs backup* first. For etcd, update every host and then run
	*escfs upgrade*; see *escfs-upgrade*(1).

*A running mount cannot be reloaded into this version.*
	The new mount guarantees that an open file never mixes old and new
	contents. It needs Linux 5.6.

	Upgrade: unmount, mount again, and restart the containers that bind the
	mount.

*backup overwrites only a backup of the same store.*
	A wrong path can no longer destroy a good backup.

	Upgrade: use a separate file for each store.

*backup succeeds, with a warning, if an item in the store is damaged.*
	Everything else is still backed up.

	Upgrade: use *escfs check* to detect damage.

*Read-only commands and --dry-run no longer create a store or a key.*
	A mistyped path no longer becomes an empty store. *mount -o ro*,
	*oidc pem*, *oidc publish* and *oidc rotate* also need an existing store.

	Upgrade: create the store first, with *env init* or *apply*.

*A store on a network file system is refused.*
	SQLite databases can be corrupted there.

	Upgrade: stop everything that uses the store, and move its directory to a
	local disk.

# ACCESS

*Old revisions need rwx.*
	A user with *rx* can open, compare or newly import only the latest revision
	and tagged revisions, so a secret that you replaced stays hidden. Imports
	that are already pinned keep working.

	Upgrade: tag the revision, give the user *rwx*, or run
	*escfs env settings set* _REF_ *history-readable true*.

*Saving an environment no longer renews the grants for its imports.*
	A grant that you revoke now stays revoked. The save succeeds, with a
	warning that the environment does not open. If the user who saves cannot
	open the import, the save is refused and the error names the missing grant.

	Upgrade: run *escfs env access regrant* _IMPORT_ _IMPORTER_. Do the same
	after you delete an import and create it again.

*Putting a secret in another user's environment needs --allow-foreign-owner.*
	Someone who creates a name before you do no longer receives the secrets
	meant for it. The rule covers *env import*, a save that adds a secret, and
	a save that adds an import which the owner cannot open.

	Upgrade: add the flag. A mount and the REST API have no such flag, so give
	a shared environment to root or to the owner of a trusted project.

*A project's owner is trusted only if root gave them the project.*
	Any user could otherwise gain trust by creating a project's name first.
	The environments of an untrusted project owner need
	*--allow-foreign-owner*, in *apply* too, and the project's default ACL
	applies only to what that owner creates. A user who also owns the org is
	not affected.

	Upgrade: for each project that a user owns, run
	*escfs env access* _ORG_/_PROJECT_/ *--owner* _USER_ as root, even if root
	gave them the project before.

*Tokens and grants count only the groups that the user database lists.*
	Access now ends when a user leaves a group or loses their account.

	Upgrade: add the user to the group, or have root create the token with
	*--group*. Give a named user an account on each server, or use a numeric
	*--user*.

*Opening a file always needs x on the org and the project.*
	Removing that permission now also stops readers whose working directory or
	bind mount is already inside.

	Upgrade: give the reader *x*, or mount with *root=*.

*mount -o uid= needs root=.*
	A user can no longer be given every environment by accident.

	Upgrade: name the environment in *root=*, or write *root=/*.

*On a mount of a service, other local users can do less with the mount's token.*
	An import that they added stops working when they lose their local *rx* on
	it. They cannot add or change a call to _pulumi-stacks_, to a plug-in, or to
	a provider that takes an address. They cannot create an environment under a
	deleted name.

	Upgrade: have the user who mounted make those changes, or give the other
	users their own tokens.

# SAVING

*YAML that would be misread is refused.*
	What you save is now what you read back. The refusal covers a new number
	that would not read back as typed, such as _1.10_ or _01234_; a misspelt or
	repeated top-level key; a YAML tag or anchor on a value; and
	_fn::secret: top #rest_, where YAML takes the end for a comment.

	Upgrade: quote or correct the text as the error says.

*Plain text that replaces a secret is stored as a secret.*
	Saving a whole definition can no longer expose a secret. A number in that
	place becomes a string. *apply* refuses such a change.

	Upgrade: use *env set --plaintext* or *apply --allow-plaintext*. With
	*pulumi env*, remove the key first.

*A mount saves nothing if the writing program fails.*
	Half a definition is no longer published. In addition, every way of saving
	refuses text that is the stored definition cut off in the middle of a line.

	Upgrade: make the program exit with 0, and end the text with a newline.

*env set encrypts a value that looks like a secret.*
	Passwords are no longer stored in clear by mistake.

	Upgrade: add *--plaintext* to keep a value in clear.

*Setting a secret takes exactly one PATH and one VALUE.*
	The words of an unquoted password can no longer become keys.

	Upgrade: to set several secrets in one revision, repeat
	*--secret-file* _PATH_=_FILE_.

*An empty secret is refused.*
	A failed command in a pipe no longer erases a secret.

	Upgrade: use *env set --secret --allow-empty*. Saving a whole definition
	cannot empty a secret.

*env set -f stores the exact bytes of the file.*
	Keys and certificates are stored intact.

	Upgrade: add *--yaml* to parse the file.

*env set stores 1.10, 007 and 1.0 as strings.*
	These values now read back as typed.

	Upgrade: write _1.1_, _7_ and _1_ if you mean numbers.

*A PATH with an unquoted / is refused.*
	Such a path created a new key and left the old value in use.

	Upgrade: write _db.password_, or _["a/b"]_ for a key that contains a slash.

*env set refuses a PATH that starts with values.*
	Such a path created a second _values_ inside the first.

	Upgrade: write _db.user_. If you want a key named _values_, write
	_["values"].db.user_.

*env import leaves booleans, numbers, plain words and host names in clear.*
	*run* therefore no longer masks _true_ or _log_ in a program's output. A
	value is still encrypted if its key looks like that of a secret.

	Upgrade: add *--secret-keys* '\*' to encrypt every value.

*env import expands ${NAME} and applies YAML's << merge key.*
	escfs now reads a file as the framework that it was written for does. A
	_.toml_ file is refused unless *--format* says how to read it.

	Upgrade: add *--no-expand*, or quote the key _<<_.

*env version retract no longer moves tags by itself.*
	A tag can no longer end up on an empty, replaced or unreleased revision.

	Upgrade: add *--replace-with* @_VERSION_.

# READING

*A path that does not exist is an error in open, env get and env diff.*
	A misspelt key no longer reads as an empty value.

	Upgrade: test the exit status, or define the key as null.

*JSON output refuses bytes that are not UTF-8.*
	*open*, _values.json_ and REST replies used to corrupt such bytes by
	replacing them with U+FFFD.

	Upgrade: use _fn::toBase64_ or *-f string*, or read the value's own file.

*Another user's import cannot set variables such as LD_PRELOAD and PATH.*
	The owner of the import can no longer run code as you.

	Upgrade: set the variable in your own environment, with a reference to the
	import if you trust it; see *escfs-run*(1).

*A flag that takes one value cannot be given twice.*
	A value is no longer dropped silently. *run* accepts several *--env* flags,
	and merges the environments.

	Upgrade: give the flag once.

*eval --check prints [secret] in place of secrets.*
	You can run a check in a job whose log is public.

	Upgrade: leave out *--check* to see the values.

*-f dotenv puts a value that contains $NAME in single quotes.*
	direnv and Compose now read the value unchanged. A value is refused if no
	quoting works for all dotenv readers.

	Upgrade: move a refused value under _files_.

*run also masks secrets that are encoded as JSON, as a URL or as base64.*
	Encoded secrets stay out of logs.

	Upgrade: add *-i* if the command must pass a secret on through standard
	output.

*run --watch stops the command's whole process group.*
	Worker processes no longer keep running with old secrets.

	Upgrade: use *setsid* to start a process that must survive.

*export --watch always uses the layout of --links.*
	A bind mount of the directory now sees changes. The paths of the files are
	the same as before.

	Upgrade: point tools that do not follow links, such as *find*, at
	_DIR_/..data.

*An open descriptor of a bind-mounted file does not see changes.*
	A read returns the old bytes or fails with ESTALE. It never returns a
	mixture of old and new.

	Upgrade: open the file again, or bind its directory instead.

*An old revision opens with the current state of its rotators.*
	A tag no longer serves a credential that has been rotated away. The
	revision fails to open if the rotator has since been removed, or has been
	changed and then rotated.

	Upgrade: move the tag or the pin of such a revision to a later one.

# PROVIDERS

*Only environments of root and the store's owner can use plug-ins and loopback.*
	Other users can no longer act with the host's privileges.

	Upgrade: list their environments in *plugins.*_NAME_*.environments* or
	*network.loopback*; see *escfs-config*(5).

*A vendor's error text is shown only to users with rwx, and is never logged.*
	A secret that the vendor repeats in an error stays hidden.

	Upgrade: get the text from *escfs open*, not from _.esc/errors_ or a log.

*aws-login calls a regional STS endpoint.*
	Its sessions now work in opt-in regions. *AWS_USE_FIPS_ENDPOINT* now takes
	effect too.

	Upgrade: allow the regional host in your firewall, or set
	*endpoints.aws_sts*.

*aws-iam refuses a userArn that is not in the account of its login.*
	It can no longer create a key for a user of the same name in the wrong
	account. A rotation may also wait up to 20 seconds for the new key to work.

	Upgrade: correct the ARN.

*A login or a leased secret is reused for at most an hour.*
	A credential that was revoked is replaced without your help.

	Upgrade: give each Vault role a *token_ttl*, so that tokens do not pile up.

*A throttled provider call is retried for up to 30 seconds.*
	A burst of opens now succeeds.

	Upgrade: allow for the wait in your time-outs.

*Keeping the master key in Vault needs Vault 1.13 for a new store or key rotate.*
	A later upgrade of Vault can no longer lock you out of the store.

	Upgrade: upgrade Vault first.

*OIDC tokens are dated one minute early.*
	A host whose clock is fast can now log in.

	Upgrade: compare _exp_ with the current time, not with _iat_.

*A plug-in or a JSON request fails if an input is not UTF-8.*
	The input is no longer sent corrupted.

	Upgrade: pass the input through _fn::toBase64_.

*The postgres rotator verifies the server's certificate, except on loopback.*
	The managing user's password can no longer be intercepted.

	Upgrade: give *caCertificate* for a private authority, or set *sslMode*. A
	server without TLS must not ask for the password in clear, so configure it
	for scram-sha-256.

# THE SERVER AND THE AUDIT LOG

*Clients and servers use a new protocol, in JSON.*
	Scripts and browsers can now call every operation. The routes under
	_/api/escfs/v1/_ are gone. While a client and its server differ in version,
	the client uses the ESC API, as with Pulumi Cloud. It can still read and
	save. It lacks the commands that only escfs has, such as *token*, *apply* and
	*env access*, and cannot open an environment with a value that is not UTF-8.
	A mount or a *--watch* sees a change within its *ttl* instead of at once.

	Upgrade: upgrade the clients and start their mounts again, then upgrade the
	server. New clients switch protocols by themselves. A mount or *--watch* of
	0.1.0 does not: it fails once its server is upgraded, until you restart it,
	and a restarted mount ignores the local permissions that it had stored.

*An edit through a server is audited as one save.*
	*env set*, *env rm*, *env import* and *env provider* no longer read the
	environment first, so the log has no _open_ record for them. A refused
	*oidc publish* is recorded as _oidc-publish_, not _oidc-list_.

	Upgrade: to find edits, look for _save_ records.

*The REST API refuses parameters and members that it used to ignore.*
	A successful reply now means that the whole request was honoured.

	Upgrade: remove them from the request.

*A bad token always gets 401, never 429.*
	Clients no longer mistake a revoked token for an outage.

	Upgrade: to detect guessing, alert on *escfs_failed_logins_total*.

*Evaluating an unsaved definition is limited to 96 MiB.*
	One caller can no longer exhaust the server's memory.

	Upgrade: save a larger definition as an environment, and open that.

*After a user's first 100 refusals, the log summarises further ones.*
	One caller can no longer flood the log.

	Upgrade: add up the *count* of the records instead of counting records.

*In etcd, the audit log is limited to a quarter of the quota.*
	A full log can no longer stop the cluster. The oldest records are replaced
	by a _gap_ record, and escfs compacts etcd's history once half of the quota
	is in use.

	Upgrade: raise the quota or export the log; see *escfs-etcd*(7).

*The path in an audit record stops at the first secret object.*
	Keys that are part of a secret stay out of the log.

	Upgrade: match on the shorter path.

*unmount exits with 1 if audit records were lost.*
	You now learn of the loss. The file system is still unmounted.

	Upgrade: ignore the status if the loss does not matter to you.

*audit shows a damaged record as a gap, and succeeds.*
	The rest of the log stays readable.

	Upgrade: use *audit verify* to detect damage.

# PULUMI CLOUD

*A failed open is not retried.*
	A retry could create credentials twice.

	Upgrade: run the command again after a 5xx.

*env provider --create first prints "Environment created:".*
	The output now matches that of *esc*.

	Upgrade: skip that line.

*The JSON of env version history has "tags": null for a revision without tags.*
	The output now matches that of *esc*.

	Upgrade: treat null as an empty list.

# SEE ALSO

*escfs*(1), *escfs-upgrade*(1)
