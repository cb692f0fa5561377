package evaluator

// Unrouted gives the bundle without the probes of its routes.
func (b *Bundle) Unrouted() (*Bundle, error) {
	plain, err := NewBundle(b.Source)
	for i := range plain.routes {
		plain.routes[i].Probes = nil
	}
	return plain, err
}
