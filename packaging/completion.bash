# shellcheck shell=bash
# Completion for jostle and jostled. It reads their own help, and so cannot fall out of date.

_jostle_options() {
    "$@" --help 2>/dev/null | sed -n 's/^  \(--[a-z-]*\).*/\1/p'
}

_jostle_takes_value() {
    [[ $2 == --* ]] && { "$1" --help && "$1" view --help; } 2>/dev/null | grep -q -- "^  $2 [A-Z]"
}

_jostle() {
    local commands word words before=''
    commands=$("$1" --help | sed -n 's/^  \([a-z]\{1,\}\)   *[A-Z].*/\1/p')
    words=$commands
    [[ $2 != -* ]] || words=$(_jostle_options "$1" && _jostle_options "$1" view)
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        if ! _jostle_takes_value "$1" "$before" && grep -qxF -- "$word" <<<"$commands"; then
            words=$([[ $2 != -* ]] || _jostle_options "$1" "$word")
            break
        fi
        before=$word
    done
    ! _jostle_takes_value "$1" "$3" || words=''
    [[ $3 != --bot ]] || words="wander chase idle slow churn"
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2" | sort -u)
}

_jostled() {
    local words=''
    if [[ $2 == -* ]]; then
        words=$(_jostle_options "$1")
    elif [[ " ${COMP_WORDS[*]} " != *" --test "* ]] && ! "$1" --help | grep -q -- "^  $3 [A-Z]"; then
        words=$("$1" --help | sed -n 's/^Built in://p' | tr -d ,)
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}

complete -o default -F _jostle jostle
complete -o default -o bashdefault -F _jostled jostled
