# Completion of escfs for fish. The line is passed to escfs as text, and never evaluated.

function __escfs_complete
    set -l words (commandline -opc)
    set -e words[1]
    set -l typed (commandline -ct)
    set -l current (string unescape -- "$typed")
    set -l lines (command escfs __complete $words "$current" 2>/dev/null)
    if contains -- "$lines[1]" files directories
        set -l flag (string match -r -- '^-[^=]*=' "$current")
        set -l path (string replace -r -- '^-[^=]*=' '' "$current")
        for found in "$path"*
            if test -d "$found"
                printf '%s\n' "$flag$found/"
            else if test "$lines[1]" = files
                printf '%s\n' "$flag$found"
            end
        end
    else
        string join -- \n $lines[2..]
    end
end

complete -c escfs -f -a '(__escfs_complete)'
