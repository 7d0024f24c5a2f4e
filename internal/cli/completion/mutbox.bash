# Completion for mutbox. In ~/.bashrc: source <(mutbox completion bash)
_mutbox() {
    # COMP_WORDS is split at = and : too, so read the line itself.
    local line=${COMP_LINE:0:COMP_POINT} words candidate
    read -ra words <<<"$line"
    [[ $line == *[[:space:]] ]] && words+=("")
    COMPREPLY=()
    while IFS= read -r candidate; do
        [[ $COMP_WORDBREAKS == *=* ]] && candidate=${candidate##*=}
        COMPREPLY+=("$candidate")
    done < <("$1" __complete "${words[@]:1}" 2>/dev/null)
}
complete -o default -F _mutbox mutbox
