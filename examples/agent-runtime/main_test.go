package main

func Example() {
	main()
	// Output:
	// allow: fs_read app.conf
	// deny: fs_read .env
	//   The profile of the sub-agent `reviewer` has Read(.env) in disallowedTools.
	// deny: fs_write
	//   The profile of the sub-agent `reviewer` does not allow the tool fs_write.
	// allow: exec make check
	// deny: deploy
	//   Production is frozen: the quarter closes today.
	//   the fact was {"reason":"the quarter closes today"}
	// a deploy would now get: allow
	// allow: fs_write
	// deny: deploy
	//   app.conf changed after `make check` passed, by a write that does not show on skillgate's disk.
	// allow: exec make check
	// allow: deploy
	// checks: map[make check:true]
}
