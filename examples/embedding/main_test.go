package main

func Example() {
	main()
	// Output:
	// deny: kubectl apply -f app.yaml
	//   The skill `deploy` is not loaded. Load the skill `deploy`, then send this command again.
	// allow: deploy
	// allow: kubectl apply -f app.yaml
}
