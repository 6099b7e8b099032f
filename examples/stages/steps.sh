# shellcheck shell=bash
# Steps whose results are kept in $work, and found again by what they were made from.

fail() {
  printf '%s\n' "$*" >&2
  exit 1
}

# open_work FOLDER
open_work() {
  work=$(realpath -m -- "$1")
  [[ $work != *[:?#]* ]] || fail "fairseq cannot use $work: it has a colon, a ? or a #."
  steps=$work/steps
  mkdir -p "$steps" "$work/store"
  # The ranks of a killed run can outlive it. They hold this lock too.
  exec 9>>"$work/lock"
  flock --nonblock 9 || { echo "Waiting for another run in $work to end." >&2 && flock 9; }
  flock --shared 9
}

# An absolute path counts by its content: a file's, a folder's, or that of PATH.* for a prefix.
describe() {
  local word file
  for word; do
    if [[ $word != /* ]]; then
      printf '%s\n' "$word"
    elif [[ -d $word ]]; then
      (cd "$word" && find -L . -type f -exec cksum {} + | LC_ALL=C sort)
    else
      for file in "$word" "$word".*; do
        [[ ! -f $file ]] || cksum <"$file"
      done
    fi
  done
}

# step NAME FUNCTION ARGUMENT...: makes the folder $steps/NAME, unless the same function has
# finished with the same arguments before. So all that shapes a result must be an argument.
# The function fills the empty folder $out, and may keep in $saved what lets it resume.
step() {
  local name=$1 key status
  shift
  key=$1-$({ declare -f "$1" && describe "$@"; } | sha256sum | cut -c1-16)
  local folder=$work/store/$key
  local out=$folder/attempt/out saved=$folder/saved
  if [[ ! -d $folder/result ]]; then
    echo "$(date '+%F %T')  $name  (log: $folder/log)" >&2
    rm -rf "$folder/attempt"
    mkdir -p "$out" "$saved"
    # With `||`, bash would run the function on past its errors.
    set +e
    (
      set -e
      "$@"
      find "$out" -type f -exec sync {} +
      mv "$out" "$folder/result"
    ) </dev/null >>"$folder/log" 2>&1
    status=$?
    set -e
    ((status == 0)) || fail "The step $name failed. Its log ends:"$'\n'"$(tail -n 30 "$folder/log")"
  fi
  rm -rf "$folder/attempt" "$saved"
  ln -sfnT "../store/$key/result" "$steps/$name"
}
