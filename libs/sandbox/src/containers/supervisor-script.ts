/** Plus its supervisor's id, in kilobytes: a limit that Linux ignores, and children inherit. */
const TAG_BASE = 1_000_000_000;

/**
 * Finds and ends the processes of the supervisor `$tp_owner`. It uses built-ins only, so it works
 * when the container is out of process ids.
 */
const ENDING = `
tp_inspect() {
  tp_last=
  while read -r tp_line; do tp_last=$tp_line; done <"/proc/$1/stat"
  set -- \${tp_last##*) }
  tp_state=$1 tp_parent=$2 tp_session=$4 tp_ticks=$((\${14:-0} + \${15:-0}))
  [ -n "$tp_state" ]
}

# The engine starts each command's supervisor, and the first process, with parent 0.
tp_is_other_supervisor() {
  [ "$1" != "$tp_owner" ] && tp_inspect "$1" && [ "$tp_parent" = 0 ]
}

# A daemon has left its parent and its session, but it still has its supervisor's tag.
tp_has_other_tag() {
  while read -r tp_line tp_name tp_word tp_soft tp_hard tp_line; do
    [ "$tp_name" = resident ] && break
  done <"/proc/$1/limits"
  case $tp_hard in '' | *[!0-9]*) return 1 ;; esac
  tp_is_other_supervisor $((tp_hard / 1024 - ${TAG_BASE}))
}

tp_belongs_to_another() {
  tp_ancestor=$1
  while [ "$tp_ancestor" -gt 1 ] && tp_inspect "$tp_ancestor"; do
    set -- "$1" "$tp_ancestor" "$tp_session" "$tp_parent"
    if tp_is_other_supervisor "$2" || tp_is_other_supervisor "$3"; then return 0; fi
    tp_ancestor=$4
  done
  tp_has_other_tag "$1"
}

# Sends $1 to the owner's processes and to orphans, unless their state is among $2.
tp_signal() {
  read -r tp_self tp_line </proc/self/stat
  tp_found=false
  for tp_entry in /proc/[0-9]*; do
    tp_pid=\${tp_entry#/proc/}
    case $tp_pid in 1 | "$tp_owner" | "$tp_self" | "$tp_watcher") continue ;; esac
    tp_inspect "$tp_pid" || continue
    case $2 in *"$tp_state"*) continue ;; esac
    tp_belongs_to_another "$tp_pid" && continue
    kill "-$1" "$tp_pid" && tp_found=true
  done
  $tp_found
}

# Fails if there was nothing to end.
tp_end_all() {
  tp_signal TERM Z || return 1
  for tp_try in 1 2 3 4 5; do
    command eval 'sleep 0.2'
    tp_signal CONT Z || return 0
  done
  while tp_signal STOP ZTtD; do :; done
  while tp_signal KILL Z; do :; done
}
`;

/** Ends the command of the supervisor `$1`. With 0, it ends only what has no supervisor. */
export const STOP_SCRIPT = `exec 2>/dev/null; ${ENDING}
tp_owner=$1 tp_watcher=
tp_end_all; exit 0`;

/**
 * What the launcher does on this machine, in POSIX shell, since that is all an image must have.
 * Its output begins with a line that holds its own id and the command's. It ends with NUL, the
 * marker, the exit code, whether children were left, and the processor time in hundredths of a second.
 *
 * With `$tp_input` the command has the standard input. Otherwise its closing ends the command.
 */
export const SUPERVISOR_SCRIPT = `
exec 3<&0 4>&2 </dev/null 2>/dev/null
${ENDING}
tp_marker=$1 tp_input=$2 tp_keeps=$3 tp_home=$4 tp_directory=$5 tp_hidden=$6 tp_secrets=$7
tp_blocks=$8 tp_owner=$$ tp_watcher=
shift 8
# A terminal sends these to the command and to us.
trap : INT QUIT
if [ -z "$tp_input" ]; then
  { read -r tp_line <&3; tp_end_all; } >/dev/null 4>&- &
  tp_watcher=$!
fi
(
  read -r tp_self tp_line </proc/self/stat
  echo "$$ $tp_self"
  ulimit -m $((${TAG_BASE} + $$))
  [ ! -t 3 ] || stty rows 40 cols 200 <&3
  [ -z "$tp_input" ] || exec <&3
  exec 2>&4 3<&- 4>&-
  [ -z "$tp_home" ] || mkdir -m 700 "$tp_home" || exit 125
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
tp_status=$? tp_left=0
[ -z "$tp_watcher" ] || kill -KILL "$tp_watcher"
while [ -n "$tp_keeps" ] && tp_signal 0 Z; do sleep 1 || break; done
# For a process such as tee in > >(tee log), which ends just after the command does.
if tp_signal 0 Z; then
  command eval 'sleep 0.1'
  tp_end_all && tp_left=1
fi
tp_inspect $$
printf '\\000%s %s %s %s' "$tp_marker" "$tp_status" "$tp_left" "$tp_ticks"
exit $tp_status
`;
