#compdef escfs
# Completion of escfs for zsh. The line is passed to escfs as text, and never evaluated.

_escfs() {
	local -a lines finished unfinished
	local line candidate description
	lines=("${(@f)$(command escfs __complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)}")

	if [[ $lines[1] == (files|directories) ]]; then
		compset -P 1 '-*='
		if [[ $lines[1] == files ]]; then _files; else _files -/; fi
		return
	fi
	for line in "${(@)lines[2,-1]}"; do
		candidate=${line%%$'\t'*}
		description=${line#*$'\t'}
		line=${${candidate//\\/\\\\}//:/\\:}${description:+:$description}
		if [[ $candidate == *[@/] ]]; then unfinished+=("$line"); else finished+=("$line"); fi
	done
	_describe escfs finished -- unfinished -S ''
}

if [[ $funcstack[1] == _escfs ]]; then
	_escfs "$@"
else
	compdef _escfs escfs
fi
