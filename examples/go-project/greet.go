// Package greet is the code that the policy protects.
package greet

// Hello greets someone.
func Hello(name string) string { return "Hello, " + name }
