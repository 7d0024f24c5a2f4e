# Completion for mutbox. In ~/.config/fish/config.fish: mutbox completion fish | source
function __mutbox_complete
    set -l words (commandline -opc)
    set -l partial (commandline -ct)
    set -l program $words[1]
    set -e words[1]
    set -l candidates ($program __complete $words "$partial" 2>/dev/null)
    if set -q candidates[1]
        printf '%s\n' $candidates
    else
        __fish_complete_path "$partial"
    end
end
complete -c mutbox -f -a '(__mutbox_complete)'
