# METADATA
# description: Wording that the gates share.
package skillgate.lib.text

# METADATA
# description: The first few items, and how many more there are.
some_of(items, total) := concat(", ", shown) if {
	shown := array.slice(items, 0, 5)
	total <= count(shown)
} else := sprintf("%s and %d more", [concat(", ", shown), total - count(shown)]) if {
	shown := array.slice(items, 0, 5)
}

# METADATA
# description: A span of milliseconds, in seconds, minutes or hours.
duration(ms) := sprintf("%d seconds", [round(ms / 1000)]) if {
	ms < 120000
} else := sprintf("%d minutes", [round(ms / 60000)]) if {
	ms < 7200000
} else := sprintf("%d hours", [round(ms / 3600000)])

# METADATA
# description: Text cut to a length that fits into a message.
short(text) := text if {
	count(text) <= 200
} else := concat("", [substring(text, 0, 200), "…"])

# METADATA
# description: Text for one line of a context. A finding's reason and fix are kept to a line without it.
line(text) := strings.replace_n({"\n": `\n`, "\u2028": `\u2028`, "\u2029": `\u2029`}, text)
