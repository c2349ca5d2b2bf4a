# Completes hotline and hotline-cli. Commands, options and their choices all come from --help.
# shellcheck shell=bash disable=SC2154

_hotline() {
  # shellcheck disable=SC2034 # _init_completion sets them all
  local cur prev words cword split
  local ask=("$1") choices i
  _init_completion -s || return
  __expand_tilde_by_ref 'ask[0]'

  for ((i = 1; i < COMP_CWORD; i++)); do
    if [[ ${COMP_WORDS[i]} == -- ]]; then
      _command_offset $((i + 1))
      return
    fi
  done

  if [[ $1 == *hotline-cli ]] && ((cword == 1)); then
    choices=$(LC_ALL=C "${ask[@]}" --help 2>/dev/null | sed -nE 's/^  ([a-z-]+) .*/\1/p')
  else
    [[ $1 != *hotline-cli ]] || ask+=("${words[1]}")
    if [[ $cur == -* ]]; then
      choices=$(_hotline_list_options "${ask[@]}" | sed 's/=.*//')
    else
      choices=$(_hotline_list_options "${ask[@]}" |
        awk -F = -v option="$prev" '$1 == option && gsub(/\|/, " ", $2) { print $2 }')
    fi
  fi

  if [[ $choices ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$cur")
  else
    _filedir
  fi
}

# Prints a command's options, as in "--format=text|json|csv".
_hotline_list_options() {
  LC_ALL=C "$@" --help 2>/dev/null | sed -nE 's/^  (-., )?(--[^ ]+).*/\2/p'
}

complete -F _hotline hotline hotline-cli
