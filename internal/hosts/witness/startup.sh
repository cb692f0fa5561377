# Written by skillgate. bash and zsh read this before an agent's command. It does nothing unless a call with a check is under way.
# shellcheck shell=bash

# A call's file has one line: __skillgate_watch PROGRAM NOTES OTHER_NOTES WORD...
__skillgate_watch() {
	local program="$1" notes="$2" other_notes="$3" word named=
	shift 3
	for word; do
		case $line in *"${word##*/}"*) named=1 ;; esac
	done
	# A sandbox may hide the temporary folder.
	[ -w "$notes" ] || notes=$other_notes
	[ -n "$named" ] && [ -w "$notes" ] || return 0
	[ "$("$program" --stand-in </dev/null)" = ready ] || return 0
	# The line tells the after-hook which shell was its call's. A shell inside that one goes by the same name.
	if [ -z "$outer_shell" ]; then
		printf '%s\n%s' "$PWD" "$line" >|"$notes/$shell.line" || return 0
	fi
	files="$files$notes/$shell.runs"$'\n'
	for word; do
		__skillgate_stand_in "$program" "$word"
	done
}

# The word has only letters, digits and ._+-/ in it.
__skillgate_stand_in() {
	local program="$1" word="$2" name="${2##*/}" runnable=
	case $line in
	# The line asks where the program is, and must get the true answer. Only bash's `which` is blind to functions.
	*"command -"[vV]" $word"* | *"type $word"* | *"type -"?" $word"* | *"hash $word"*) return 0 ;;
	*"which $word"* | *"which -a $word"*) [ -z "${ZSH_VERSION-}" ] || return 0 ;;
	*) [ "$word" != "$name" ] || __skillgate_add_folder "$name" ;;
	esac
	# A function also holds for a path, and after the line has changed PATH.
	[ "$word" = "$name" ] || runnable="&& [ -x $word ]"
	printf -v program %q "$program"
	__skillgate_define "$word" "if [ -x $program ] $runnable; then $program --stand-in $word \"\$@\"; else command $word \"\$@\"; fi"
}

# A program that is not installed must not look so. Behind `timeout` it may come from an environment that the line activates.
__skillgate_add_folder() {
	behind_timeout="$behind_timeout$home/stand-ins/$1:"
	! command -v "$1" >/dev/null || folders="$folders$home/stand-ins/$1:"
}

__skillgate_define() {
	# In the background a function has a process of its own, and `kill` would reach only that.
	case $line in *[!a-z]"kill "*) return 0 ;; esac
	# The user's functions and the shell's builtins stay.
	! typeset -f "$1" >/dev/null || return 0
	[ "$1" != "${1##*/}" ] || [ "$(command -v "$1")" != "$1" ] || return 0
	eval "function $1 { $2; }"
}

__skillgate_begin() {
	[ -z "${ZSH_VERSION-}" ] || setopt local_options null_glob
	local home=@HOME@ line="${BASH_EXECUTION_STRING-}${ZSH_EXECUTION_STRING-}"
	local outer_shell="${SKILLGATE_SHELL-}" shell call files='' folders='' behind_timeout=''
	[ -n "$line" ] && [ "${SKILLGATE_WITNESS-}" != 0 ] || return 0
	shell=${outer_shell:-$$-$RANDOM$RANDOM}
	for call in "$home"/calls/*.sh; do
		# shellcheck source=/dev/null
		[ ! -r "$call" ] || . "$call"
	done
	[ -n "$files" ] || return 0
	export SKILLGATE_SHELL="$shell" SKILLGATE_NOTES="$files" PATH="$folders$PATH"
	[ -n "$behind_timeout" ] && command -v timeout >/dev/null || return 0
	printf -v folders %q "$behind_timeout"
	case $line in *"timeout "*) __skillgate_define timeout "PATH=$folders\$PATH command timeout \"\$@\"" ;; esac
}

if [ -n "${BASH_VERSION-}" ] && [ -n "${SKILLGATE_BASH_ENV-}" ]; then
	# bash expands the user's own BASH_ENV in the same way.
	eval "[ ! -r \"$SKILLGATE_BASH_ENV\" ] || . \"$SKILLGATE_BASH_ENV\""
fi
__skillgate_begin 2>/dev/null || :
unset -f __skillgate_begin __skillgate_watch __skillgate_stand_in __skillgate_add_folder __skillgate_define
