#compdef mutbox
# Completion for mutbox. In ~/.zshrc, after compinit: source <(mutbox completion zsh)
_mutbox() {
    local -a candidates
    candidates=(${(f)"$("${words[1]}" __complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
    if (( ${#candidates} )); then
        compadd -a candidates
    else
        compset -P '-*='
        _files
    fi
}
if [[ ${funcstack[1]} == _mutbox ]]; then
    _mutbox "$@"
else
    compdef _mutbox mutbox
fi
