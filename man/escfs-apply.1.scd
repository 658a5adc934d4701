escfs-apply(1)

# NAME

escfs-apply - check and save a folder of definitions

# SYNOPSIS

*escfs apply* _DIR_ _ORG_ [*--dry-run*] [*--tag* _NAME_] [_flags_]++
*escfs eval* _FILE_ [*--dir* _DIR_] [*--check*] [*-f* _format_]

# DESCRIPTION

These commands let you keep definitions in a repository, with one file for each
environment: _envs/app/prod.yaml_ defines _myorg/app/prod_. Check a file without a store
or a key, preview the changes, and then save and tag the whole folder:

```
escfs eval envs/app/prod.yaml --dir envs --check
escfs apply envs myorg --dry-run
escfs apply envs myorg --tag stable
```

Secrets in the files must be encrypted. Encrypt each with *escfs env encrypt* (see
*escfs-edit*(1)), or start from the output of *escfs env get --definition*.

# COMMANDS

## apply

Saves each changed file _DIR_/_PROJECT_/_ENV_.yaml as _ORG_/_PROJECT_/_ENV_, imports first.
Either all of the files are saved or none is. *apply* creates what is missing, deletes
nothing, and prints one line for each environment.

*--dry-run*
	Checks everything and shows a diff of each definition, but saves nothing.

*--tag* _NAME_
	Points this tag at the latest revision of each environment. Files in the same folder
	may import the tag.

*--allow-plaintext*
	Accepts secrets that are not encrypted.

*--allow-foreign-owner*
	Accepts an environment that belongs to another user; see *escfs-edit*(1).

*--replace-state*
	Takes the state of each rotator from the file, in place of the stored state; see
	*escfs-rotation*(7).

## eval

Evaluates one file without a store, and prints its values as *escfs open* does. A _FILE_
of *-* is standard input. *eval* has no key, so a file that holds ciphertext needs
*--check*.

*--dir* _DIR_
	The folder in which to find imports. The default is the directory of _FILE_.

*--check*
	Only validates the file. Ciphertext is shown as _[unknown]_ and other secrets as
	_[secret]_. No provider is called, and no _files_ are written.

*-f*, *--format* _format_
	A format of *escfs-open*(1), other than *k8s-secret*.

# FILES

*eval* finds imports as follows:

[[ *Import*
:< *File*
|  _PROJECT_/_ENV_
:  _DIR_/_PROJECT_/_ENV_.yaml
|  _PROJECT_/_ENV_@_tag_
:  _DIR_/_PROJECT_/_ENV_@_tag_.yaml, or else the file without the tag, as after *apply --tag*
|  _ENV_
:  _DIR_/_ENV_.yaml, or else _DIR_/default/_ENV_.yaml

*apply* treats unusual files as follows:

[[ *File*
:< *Result*
|  a name that starts with a dot
:  ignored
|  _ENV_@_tag_.yaml
:  ignored, with a warning
|  _PROJECT_/_ENV_.yml
:  an error
|  anything else that is not at _PROJECT_/_ENV_.yaml
:  ignored, with a warning
|  an empty file, for an environment that has content
:  an error; write _values: {}_ to remove every value

# SEE ALSO

*escfs*(1), *escfs-edit*(1), *escfs-open*(1), *escfs-version*(1), *escfs-language*(5)
