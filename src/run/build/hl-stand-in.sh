#!/bin/sh
# Hotline's stand-in for the tool of this name or, under the folder "at", of this path.
# In the private folder of a build it adds flags to a compiler, and keeps what was compiled with
# them from landing outside. Anywhere else it is the tool itself.
set -f
copy=$HOTLINE_COPY origin=$HOTLINE_ORIGIN link=$HOTLINE_LINK_FLAGS
rest='' last='' output='' folders='' is_product='' has_target='' n_operands=0
flags=$HOTLINE_COMPILE_FLAGS source='' n_sources=0 makes_object=''

case $0 in
  */hotline/compilers/at/*) tool=/${0#*/hotline/compilers/at/} ;;
  *) tool=${0##*/} ;;
esac
IFS=:
for folder in $PATH; do
  case $folder in */hotline/compilers) ;; *) rest=${rest:+$rest:}$folder ;; esac
done
unset IFS HOTLINE_COPY
PATH=$rest

is_inside() {
  case $(realpath -m -- "$1")/ in "$copy"/*) ;; *) return 1 ;; esac
}

# Changes $word, a file or folder to write to, so that it lies inside.
keep_inside() {
  is_inside "$word" && return
  if [ -d "$word" ]; then slash=/; else slash=''; fi
  word=$copy$(realpath -m -- "$word")$slash
  if ! is_inside "${word%/*}"; then
    echo "hotline: error: the private copy of the build may not write to ${word#"$copy"}" >&2
    exit 1
  fi
  mkdir -p "${word%/*}"
  [ ! -L "$word" ] || rm "$word"
}

# The same for a file that is changed or moved, so must be there.
bring_inside() {
  original=$word
  keep_inside
  [ -e "$word" ] || [ ! -f "$original" ] || cp -p -- "$original" "$word"
}

# Changes $word, the destination of a copy. Anything but a product may go to a temporary folder.
divert() {
  case $is_product:$word in
    *:"$copy"/*)
      # Under $DESTDIR, the folders that the user has are still missing.
      for folder in "${word%/*}" "$word"; do
        [ ! -d "$origin${folder#"$copy"}" ] || mkdir -p "$folder"
      done
      ;;
    *:/dev/* | :/tmp/* | :/var/tmp/*) return ;;
  esac
  keep_inside
}

# Fails if there is no such file.
note_if_unflagged() {
  [ -f "$1" ] || return
  [ -n "$(find -L "$1" -newer "$copy/.hotline-long-ago")" ] ||
    realpath -- "$1" >>"$copy/.hotline-unflagged"
}

# Changes $word, a path in the copy, to that of the user's own file.
lead_outside() {
  case $word in "$copy" | "$copy"/*) word=$origin${word#"$copy"} ;; esac
}

# Logs the compilation of $source, and sets $key. Both are as hl-build-units.c reads them.
note_unit() {
  object=${source##*/}
  word=${output:-${object%.*}.o} && lead_outside && object=$word
  word=$(realpath -m -- "$source") && lead_outside && source=$word
  word=$(pwd -P) && lead_outside
  printf '%s\0%s\0%s\0' "$source" "$word" "$object" >>"$copy/.hotline-units"
  case $flags in *--hotline-for=*) key=$(printf %s "$source" | sha1sum | cut -c1-16) ;; esac
}

# Of the groups in $flags that are each for some files, keeps only the one for $key.
choose_flags() {
  case $flags in *",$key,"*) ;; *) key=others ;; esac
  own=${flags#*",$key,"}
  own=${own#* }
  flags="${flags%%--hotline-for=*} ${own%%--hotline-for=*}"
}

if [ -z "$copy" ] || ! is_inside .; then
  exec "$tool" "$@"
fi

case ${tool##*/} in
  cp | mv | ln | install)
    for word; do
      case $word in
        --target-directory*) has_target=yes ;;
        --*) ;;
        -t?* | -*t) has_target=yes ;;
        -*) ;;
        *) n_operands=$((n_operands + 1)) ;;
      esac
      [ -f "$word" ] && case $(od -An -N4 -tx1 -- "$word") in
        ' 7f 45 4c 46' | ' 21 3c 61 72') is_product=yes ;; # ELF, or an archive
      esac
      case $word in --*) ;; -*[rRa]*) is_product=yes ;; esac # a whole folder
    done
    seen=0
    for word; do
      shift
      option=''
      case $last:$word in
        *:--target-directory=*) option=--target-directory= word=${word#*=} && divert ;;
        *:-t?*) option=-t word=${word#-t} && divert ;;
        *:-*) ;;
        *)
          seen=$((seen + 1))
          case $has_target:$last in
            yes:--target-directory | yes:-t | yes:-[!-]*t) divert ;;
            *)
              if [ -z "$has_target" ] && [ $seen -gt 1 ] && [ $seen = $n_operands ]; then
                divert
              elif [ "${tool##*/}" = mv ] && [ -n "$is_product" ]; then
                bring_inside
              fi
              ;;
          esac
          ;;
      esac
      last=$option$word
      set -- "$@" "$last"
    done
    exec "$tool" "$@"
    ;;
  rm)
    for word; do
      shift
      case $word in
        "$copy"/*) ;;
        /* | ../*) is_inside "${word%/*}/" || word=$copy$(realpath -ms -- "$word") ;;
      esac
      set -- "$@" "$word"
    done
    exec "$tool" "$@"
    ;;
  ar | *-ar | *ranlib | *strip)
    for word; do
      shift
      case ${tool##*/}:$word in *strip:[!-]* | *:[!-]*.a) bring_inside ;; esac
      set -- "$@" "$word"
    done
    exec "$tool" "$@"
    ;;
esac

for word; do
  shift
  case $last:$word in
    *:-c) makes_object=yes ;;
    -o:* | -M[FTQ]:* | -include:* | *:-*) ;;
    *.[cCfF] | *.cc | *.cpp | *.cxx | *.c++ | *.[fF][0-9][0-9] | *.for)
      source=$word n_sources=$((n_sources + 1))
      ;;
  esac
  case $last:$word in
    -o:- | -o:/dev/null | -o:/dev/stdout | -M[TQ]:* | -Xlinker:-s) ;;
    -o:*) keep_inside && output=$word ;;
    -MF:*) keep_inside ;;
    *:-c | *:-S | *:-E | *:-r | *:-shared) link='' ;;
    *:-s | *:-Wl,-s | *:-Wl,--strip-all) continue ;;
    # The program is to use the user's own files.
    *:-D*"$copy"*) word=${word%%"$copy"*}$origin${word#*"$copy"} ;;
    # Fortran puts the path of a source among the program's constants.
    *:"$copy"/*.[fF] | *:"$copy"/*.[fF][0-9][0-9] | *:"$copy"/*.for)
      ! cmp -s -- "$word" "$origin${word#"$copy"}" || word=$origin${word#"$copy"}
      ;;
    *:-L*)
      case $word in -L/*) [ ! -d "$copy${word#-L}" ] || set -- "$@" "-L$copy${word#-L}" ;; esac
      folders="$folders ${word#-L}"
      ;;
    *:-l*)
      for folder in $folders; do
        note_if_unflagged "$folder/lib${word#-l}.so" || note_if_unflagged "$folder/lib${word#-l}.a"
      done
      ;;
    *.[oa] | *.so | *.so.*)
      [ ! -f "$copy/$word" ] || case $word in /*) word=$copy$word ;; esac
      note_if_unflagged "$word"
      ;;
  esac
  last=$word
  set -- "$@" "$word"
done
realpath -m -- "${output:-.}" >>"$copy/.hotline-flagged"
# No build can give options of its own to a file that shares its command with others.
key=others
[ "$makes_object:$n_sources" != yes:1 ] || note_unit
case $flags in *--hotline-for=*) choose_flags ;; esac
case ${tool##*/} in
  *fortran* | *f77* | *f95*) ;;
  *) set -- "$@" "-fmacro-prefix-map=$copy=$origin" ;;
esac
# shellcheck disable=SC2086 # The flags are words.
exec "$tool" "$@" $flags $link "-fdebug-prefix-map=$copy=$origin"
