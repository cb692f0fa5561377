# Written by skillgate. ZDOTDIR leads zsh here, and this leads it back to the user's own files.
if [ -n "${SKILLGATE_ZDOTDIR-}" ]; then
	ZDOTDIR=$SKILLGATE_ZDOTDIR
else
	unset ZDOTDIR
fi
unset SKILLGATE_ZDOTDIR
[ ! -r "${ZDOTDIR:-$HOME}/.zshenv" ] || . "${ZDOTDIR:-$HOME}/.zshenv"
. @HOME@/skillgate-witness.sh
