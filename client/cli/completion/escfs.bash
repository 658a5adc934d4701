# Completion of escfs for bash. The line is passed to escfs as text, and never evaluated.

_escfs() {
	local line=${COMP_LINE:0:COMP_POINT} words=() piece i

	# Bash also splits words at @, = and :, so join the pieces that touch.
	for ((i = 0; i <= COMP_CWORD; i++)); do
		if ((i == 0)) || [[ $line == [[:space:]]* ]]; then
			words+=("")
		fi
		line=${line#"${line%%[![:space:]]*}"}
		piece=${line:0:${#COMP_WORDS[i]}}
		line=${line:${#piece}}
		words[-1]+=${piece//[\"\'\\]/}
	done

	# It replaces only the last piece.
	local last=${2//[\"\'\\]/} kind candidate
	local kept=${words[-1]%"$last"}
	COMPREPLY=()
	{
		read -r kind
		while IFS=$'\t' read -r candidate _; do
			printf -v candidate %q "${candidate#"$kept"}"
			COMPREPLY+=("$candidate")
		done
	} < <(command escfs __complete "${words[@]:1}" 2>/dev/null)

	if [[ $kind == files ]]; then
		compopt -o default
	elif [[ $kind == directories ]]; then
		compopt -o dirnames
	elif [[ ${COMPREPLY[0]-} == *[@/] ]]; then
		compopt -o nospace
	fi
}

complete -F _escfs escfs
