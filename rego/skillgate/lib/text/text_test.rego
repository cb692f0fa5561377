package skillgate.lib.text_test

import data.skillgate.lib.text

test_some_of if [text.some_of(["a", "b"], 2), text.some_of(["a", "b"], 9)] == ["a, b", "a, b and 7 more"]

test_duration if [text.duration(ms) | some ms in [90000, 1800000, 7200000]] == ["90 seconds", "30 minutes", "2 hours"]

test_short if [text.short("a"), count(text.short(concat("", ["a" | some _ in numbers.range(1, 300)])))] == ["a", 201]
