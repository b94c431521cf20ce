# Bash completion for cpexport's commands. The words come from --help, so they cannot go stale.
# Where nothing is offered, bash completes file names.

# Whether the usage line has COMMAND at the place of the word that is being typed.
_cpexport_expects_command() {
    local usage
    read -ra usage < <("$1" --help)
    [[ ${usage[COMP_CWORD + 1]-} == COMMAND ]]
}

_cpexport_complete() {
    local command=$1 word=$2 previous=$3 choices=
    if [[ $previous == --format ]]; then
        choices='text csv json markdown'
    elif [[ $word == -* ]]; then
        # With the words before it, cpquery's help has only the options of the command among them.
        choices=$("$command" --help -- "${COMP_WORDS[@]:1:2}" | sed -n 's/^  \(-., \|    \)\(--[a-z-]*\).*/\2/p')
    elif _cpexport_expects_command "$command"; then
        choices=$("$command" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z][a-z-]*\) .*/\1/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _cpexport_complete @COMMANDS@
