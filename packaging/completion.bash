# shellcheck shell=bash
# Completes heddle's commands and options, as its own --help lists them, and otherwise the names of files.
_heddle() {
    local word=${COMP_WORDS[COMP_CWORD]} heddle=${COMP_WORDS[0]} choices=
    if ((COMP_CWORD == 1)); then
        choices="--help --version $("$heddle" --help 2>/dev/null | sed -nE 's/^  ([a-z]+)  .*/\1/p')"
    elif [[ $word == -* ]]; then
        choices="--help $("$heddle" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -nE 's/^  (--[a-z-]+).*/\1/p')"
    elif [[ ${COMP_WORDS[1]} == link ]]; then
        choices="cuda musa neuware"
    fi
    # shellcheck disable=SC2207 # zsh's bashcompinit has no mapfile
    COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _heddle heddle
