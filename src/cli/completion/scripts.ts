import { FILES } from './complete.js';

// No script evaluates what is typed or what is answered: there is no eval, and no compgen -W, which expands its list.

const BASH = `# Load with: source <(capn completion bash)
_capn() {
  local line=\${COMP_LINE:0:COMP_POINT} words=() word gap i n=-1
  # Bash also splits at = : and @. Join again what no space parted.
  for ((i = 0; i <= COMP_CWORD; i++)); do
    gap=\${line%%[![:space:]]*}
    line=\${line#"$gap"}
    word=\${COMP_WORDS[i]-}
    if ((i == COMP_CWORD)); then word=$line; fi
    line=\${line#"$word"}
    if [[ -n $gap || $i == 0 ]]; then n=$((n + 1)); fi
    words[n]=\${words[n]-}\${word//[\\"\\']/}
  done

  # Bash replaces only $2, the end of the word.
  local kept=\${words[n]%"$2"} flag= reply
  if [[ \${words[n]} == -*=* ]]; then flag=\${words[n]%%=*}=; fi
  COMPREPLY=()
  while IFS= read -r reply; do
    case $reply in
      ${FILES}) ;;
      :*) compopt +o default 2>/dev/null ;;
      *)
        reply=$flag\${reply%%$'\\t'*}
        printf -v reply %q "\${reply#"$kept"}"
        COMPREPLY+=("$reply")
        ;;
    esac
  done < <(capn __complete "\${words[@]:1}" 2>/dev/null </dev/null)
  return 0
}
complete -o default -F _capn capn
`;

const ZSH = `#compdef capn
# Load with: source <(capn completion zsh)
_capn() {
  local -a replies candidates
  local reply
  replies=("\${(@f)$(capn __complete "\${(@Q)words[2,CURRENT-1]}" "\${(Q)PREFIX}" 2>/dev/null </dev/null)}")
  [[ $PREFIX == -*=* ]] && compset -P 1 '*='
  if [[ $replies[-1] == ${FILES} ]]; then
    _files
    return
  fi
  for reply in "\${(@)replies[1,-2]}"; do
    # _describe takes value:description.
    reply=\${reply//:/\\\\:}
    candidates+=("\${reply/$'\\t'/:}")
  done
  _describe capn candidates
}
# From a file in fpath, this is itself the body of _capn.
if [[ $funcstack[1] == _capn ]]; then _capn "$@"; else compdef _capn capn; fi
`;

const FISH = `# Load with: capn completion fish | source
function __capn_complete
    set -l words (commandline -opc)
    set -e words[1]
    set -l word (commandline -ct)
    set -l flag (string match -r -- '^-[^=]+=' "$word")
    set -l replies (capn __complete $words "$word" 2>/dev/null </dev/null)
    set -q replies[1]; or return
    if test "$replies[-1]" = ${FILES}
        set replies (__fish_complete_path (string replace -r -- '^-[^=]+=' '' "$word"))
    else
        set -e replies[-1]
    end
    for reply in $replies
        printf '%s%s\\n' "$flag" $reply
    end
end
complete -c capn -e
complete -c capn -f -a '(__capn_complete)'
`;

export const SCRIPTS = { bash: BASH, zsh: ZSH, fish: FISH } as const;
