# Bash completion for cpexport and cpquery. The words come from --help, so they cannot go stale.
# Where nothing is offered, bash completes file names.

_cpexport_complete() {
    local command=$1 word=$2 previous=$3 choices=
    if [[ $previous == --format ]]; then
        choices='text csv json'
    elif [[ $word == -* ]]; then
        choices=$("$command" --help | sed -n 's/^  \(-., \|    \)\(--[a-z-]*\).*/\2/p')
    elif [[ $command == *cpquery && $COMP_CWORD == 2 ]]; then
        choices=$("$command" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]\+\) .*/\1/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _cpexport_complete cpexport cpquery
