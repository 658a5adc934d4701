escfs(1)

# NAME

escfs - environments of configuration and secrets, as files

# SYNOPSIS

*escfs* _command_ [_flags_] [_operands_]

# DESCRIPTION

An *environment* is a YAML definition of values, which may import other
environments; see *escfs-language*(5). Each save makes a numbered *revision*
that never changes, and a *tag* is a movable name for one. *escfs mount* shows
them all as files; see *escfs-tree*(5).

The commands take the grammar of Pulumi's *esc*. escfs is independent of Pulumi.

# REFERENCES

_REF_ is _org_/_project_/_env_, with an optional *@*_tag_ or *@*_revision_. The
tag *latest* is the newest revision, and the default.

[[ *Name*
:[ *Rule*
|  org
:  3 to 40 letters, digits, \_ and -, with a letter or digit at each end
|  project, env
:  1 to 100 letters, digits, \_, . and -, and no . first; no env is _open_ or _yaml_
|  tag
:  up to 128 letters, digits, \_, . and -, and no digit first

In the short forms _project_/_env_ and _env_, the org is your login name and
the project is _default_. _a_/_env_ also finds _a_/default/_env_, with a warning.

# COMMANDS

*mount* [*-f*] [*-o* _options_] _DIR_
	Mounts every environment on an empty directory, and returns once the mount
	answers. It logs to syslog or, with *-f* (*--foreground*), stays in the
	foreground and logs to standard error. SIGTERM, SIGINT and SIGHUP unmount.
	The options, between commas:

	*allow_other*
		Lets in other users, as far as each environment's permissions allow.
		A mount by root always does. Others need _user_allow_other_ in
		_/etc/fuse.conf_.

	*audit=strict*, *audit=lossy*
		What happens when the audit log cannot be written and its buffer is
		full: opens fail with EIO (the default), or they go on and a _gap_
		event counts them.

*unmount* _DIR_
	Has the audit log written, and unmounts. It also clears the mount of a process
	that was killed.

*open* _REF_ [_PATH_] [*-f* _format_]
	Prints the values, secrets included, or those at a path such as
	_db.hosts[0]_ or _labels["a.b"]_. A path that is not there prints as null.
	*env open* is the same. The formats of *-f* (*--format*):

[[ *json*
:[ the default: keys in byte order, numbers as their text
|  *yaml*
:  block style
|  *string*
:  as _fn::toString_, with a final newline
|  *detailed*
:  JSON with each value's secret flag and the place that defines it

*eval* _FILE_ [*--dir* _DIR_] [*--check*] [*-f* _format_]
	Evaluates a file without a store, and prints as *open* does. _FILE_ may be
	*-*. The import _P_/_N_ is _DIR_/_P_/_N_.yaml, _P_/_N_@_tag_ is
	_DIR_/_P_/_N_@_tag_.yaml, and a bare _N_ is _DIR_/_N_.yaml or else
	_DIR_/default/_N_.yaml. _DIR_ is by default the directory of _FILE_. There is
	no key, so a file that holds ciphertext needs *--check*, which shows such
	values as _[unknown]_.

*audit* [_REF_] [*--output* text|json]
	Prints the audit log, oldest first: all that you may read, or that of one
	environment. See *escfs-security*(7) for the events and their fields.

*env init* _REF_ [*-f* _FILE_]
	Creates an environment, and its org and project if need be. Revision 1 is
	empty, and _FILE_ becomes revision 2. If _FILE_ has errors, nothing is
	created. *env new* is the same.

*env edit* _REF_ *-f* _FILE_
	Saves _FILE_ as a new revision. An empty file is refused, since that is what
	a failed program in a pipe leaves; save _values: {}_ to remove every value.

*env ls* [*-o* _org_] [*-p* _project_] [*--output* text|json]
	Lists environments. Those of the org with your login name come first, and
	without the org.

*env rm* _REF_ [*-y*]
	Deletes an environment with its revisions and tags, once you have typed its
	name or given *-y* (*--yes*). Its audit log stays. Environments that import
	it fail from then on.

*env version tag* _REF_*@*_tag_ [*@*_version_]
	Points the tag at a revision or at another tag's revision, by default the
	latest.

*version*
	Prints the version.

For *env init* and *env edit*, *-f -* (*--file -*) reads standard input. A save
checks the definition and its imports, encrypts each _fn::secret_, and keeps
every other byte. Once it has returned, it survives a crash or a loss of power.

# OPTIONS

Flags may stand anywhere before *--*, as *--flag* _value_ or *--flag=*_value_.

*--store* _DIR_
	The store to use.

*--env* _REF_
	In *open*, and in the *env* commands that take a _REF_, stands for it.

*-h*, *--help*
	Shows the commands, or one command's flags.

*--version*
	Prints the version.

# EXIT STATUS

0 on success, 2 for a command line that makes no sense, and 1 for any other
failure. Problems in a definition are printed on standard error as
_FILE_:_LINE_:_COLUMN_, with the source line.

# ENVIRONMENT

*ESCFS_STORE*
	The store, unless *--store* is given.

*ESCFS_CONFIG_DIR*
	The directory of _config.yaml_ and _master.key_.

*PULUMI_SKIP_CONFIRMATIONS*
	If _1_ or _true_, acts as *--yes*.

# FILES

[[ *Directory*
:[ *For root*
:[ *For others*
|  store
:  /var/lib/escfs
:  $XDG_DATA_HOME/escfs, else ~/.local/share/escfs
|  configuration
:  /etc/escfs
:  $XDG_CONFIG_HOME/escfs, else ~/.config/escfs

_config.yaml_
	Optional. Its one setting, *store*, names the store when neither the flag nor
	the variable does. A relative path starts at the configuration directory.

_master.key_
	Made with the first store, and never replaced. *Keep a copy apart from the
	store*: nothing in a store can be read without it.

The store is an SQLite database that is made on first use. Any number of
processes on one machine may use it at once; it must be on a local file system.
To copy it, first stop all of them. A version of escfs refuses a store that has
a newer format.

# EXAMPLES

```
escfs env init myorg/app/prod -f prod.yaml
escfs env version tag myorg/app/prod@stable
mkdir /esc && escfs mount /esc
cat /esc/myorg/app/prod/@stable/db/password
```

Move the tag back to revision 2, and read one value without a mount:

```
escfs env version tag myorg/app/prod@stable @2
escfs open myorg/app/prod@stable db.password -f string
```

# SEE ALSO

*escfs-tree*(5), *escfs-language*(5), *escfs-security*(7), *escfs-performance*(7)
