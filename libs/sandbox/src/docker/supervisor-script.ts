/**
 * What the launcher does on this machine, in POSIX shell, since that is all an image must have.
 * Its arguments are the private folder, the working directory, the folder for secret files and the
 * variables that name them, the most blocks of one file, and the command. Its standard input closes
 * on timeout, cancel or the service's death.
 *
 * Ending processes uses built-ins only, so it works when the container is out of process ids.
 */
export const SUPERVISOR_SCRIPT = `
exec 3<&0 4>&2 </dev/null 2>/dev/null

tp_inspect() {
  tp_last=
  while read -r tp_line; do tp_last=$tp_line; done <"/proc/$1/stat"
  set -- \${tp_last##*) }
  tp_state=$1 tp_parent=$2 tp_session=$4
  [ -n "$tp_state" ]
}

# The engine starts each command's supervisor, and the first process, with parent 0.
tp_is_other_supervisor() {
  [ "$1" != $$ ] && tp_inspect "$1" && [ "$tp_parent" = 0 ]
}

tp_belongs_to_another() {
  tp_ancestor=$1
  while [ "$tp_ancestor" -gt 1 ] && tp_inspect "$tp_ancestor"; do
    set -- "$tp_ancestor" "$tp_session" "$tp_parent"
    if tp_is_other_supervisor "$1" || tp_is_other_supervisor "$2"; then return 0; fi
    tp_ancestor=$3
  done
  return 1
}

# Sends $1 to this command's processes and to orphans, unless their state is among $2.
tp_signal() {
  read -r tp_self tp_line </proc/self/stat
  tp_found=false
  for tp_entry in /proc/[0-9]*; do
    tp_pid=\${tp_entry#/proc/}
    case $tp_pid in 1 | $$ | "$tp_self" | "$tp_watcher") continue ;; esac
    tp_inspect "$tp_pid" || continue
    case $2 in *"$tp_state"*) continue ;; esac
    tp_belongs_to_another "$tp_pid" && continue
    kill -s "$1" "$tp_pid" && tp_found=true
  done
  $tp_found
}

tp_end_all() {
  tp_signal TERM Z || return 0
  command eval 'sleep 0.2'
  while tp_signal STOP ZTtD; do :; done
  while tp_signal KILL Z; do :; done
}

tp_scratch=$1 tp_directory=$2 tp_hidden=$3 tp_secrets=$4 tp_blocks=$5 tp_watcher=
shift 5
{ read -r tp_line <&3; tp_end_all; } >/dev/null 4>&- &
tp_watcher=$!
(
  exec 2>&4 3<&- 4>&-
  mkdir -m 700 "$tp_scratch" || exit 125
  [ -z "$tp_hidden" ] || { mkdir -m 300 "\${tp_hidden%/*}" && mkdir "$tp_hidden"; } || exit 125
  tp_index=0
  for tp_name in $tp_secrets; do
    tp_file=$tp_hidden/secret-$tp_index tp_index=$((tp_index + 1))
    eval "tp_text=\\$$tp_name"
    (umask 077 && printf %s "$tp_text" >"$tp_file") || exit 125
    export "$tp_name=$tp_file"
  done
  cd "$tp_directory" || exit 126
  [ -z "$tp_blocks" ] || ulimit -f "$tp_blocks"
  exec "$@"
)
tp_status=$?
kill -s KILL "$tp_watcher"
tp_end_all
rm -rf "$tp_scratch" || { chmod -R u+rwx "$tp_scratch"; rm -rf "$tp_scratch"; }
exit $tp_status
`;
