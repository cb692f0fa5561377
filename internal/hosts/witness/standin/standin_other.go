//go:build !unix

package standin

// TakeOver does nothing: this system has no witness.
func TakeOver() {}
