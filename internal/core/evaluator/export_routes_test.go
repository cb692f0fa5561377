package evaluator

import "strings"

// Unrouted gives the bundle without the features of its routes, and the features that it names but nobody defines.
func (b *Bundle) Unrouted() (plain *Bundle, unknown []string, err error) {
	if plain, err = NewBundle(b.Source); err != nil {
		return nil, nil, err
	}
	for i, r := range plain.routes {
		for _, feature := range r.When {
			if name, _, _ := strings.Cut(feature, ":"); features[name] == nil {
				unknown = append(unknown, feature)
			}
		}
		plain.routes[i].When = nil
	}
	return plain, unknown, nil
}
