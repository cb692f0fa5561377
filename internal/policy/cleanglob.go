package policy

// CleanGlob gives a glob of a policy in the form in which it is matched.
func CleanGlob(source string) string { return cleanGlob(source) }
