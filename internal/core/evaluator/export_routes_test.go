package evaluator

// Unrouted gives the bundle without the probes of its routes. Like any that is not the built-in one, it has no memos.
func (b *Bundle) Unrouted() (*Bundle, error) {
	plain, err := NewBundle(b.Source)
	for i := range plain.routes {
		plain.routes[i].Probes = nil
	}
	return plain, err
}
