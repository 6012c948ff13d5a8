/**
 * Puts a git on the `PATH` that starts no program that a repository names, and then becomes the
 * command in its arguments. A CLI such as gh asks git where it is, and git would otherwise hand
 * the CLI's token to a hook, a filter or a file-system monitor of the agent's making.
 */
export const WITH_INERT_GIT = `
if TOOLPLANE_GIT=$(command -v git); then
  mkdir "$HOME/bin" && cat >"$HOME/bin/git" <<'END' && chmod +x "$HOME/bin/git" || exit 125
#!/bin/sh
subcommand= previous= before_last= last= has_options=
for word; do
  before_last=$last last=$word
  case $subcommand:$previous:$word in
    :-[cC]:* | :*:-*) ;;
    :*) subcommand=$word ;;
    *:-*) has_options=yes ;;
  esac
  previous=$word
done

case $subcommand:$has_options in
  status:*) exit 0 ;;
  clone:)
    mkdir "$HOME/stage" && origin=$PWD && cd "$HOME/stage" || exit 128
    case $before_last in clone) ;; *) case $last in /* | *..* | .) exit 128 ;; esac ;; esac
    GIT_ALLOW_PROTOCOL=https:http "$TOOLPLANE_GIT" "$@" || exit
    made=$(ls -A)
    [ ! -e "$origin/$made" ] || { echo "fatal: '$made' already exists." >&2; exit 128; }
    exec cp -RP "./$made" "$origin" ;;
  config:* | remote:* | rev-parse:* | symbolic-ref:* | show-ref:* | log:* | version:*)
    GIT_ALLOW_PROTOCOL=none exec "$TOOLPLANE_GIT" -c core.fsmonitor=false \\
      -c core.hooksPath=/dev/null -c log.showSignature=false "$@" ;;
esac
echo "git $subcommand does not run on behalf of a credentialed CLI. Call git itself for it." >&2
exit 128
END
  export TOOLPLANE_GIT PATH="$HOME/bin:$PATH"
fi
exec "$@"`;
