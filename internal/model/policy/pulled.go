package policy

// The files of a layer that came from a bundle. Package signed reads them.
const (
	// PulledName holds the whole layer, so that one rename replaces it, and no reader sees half of each of two versions.
	PulledName = "pulled-bundle.json"
	// PulledKeyName holds the public key that must have signed it.
	PulledKeyName = "pulled-bundle.pub"
)

// IsLayerFile reports whether a file of this name, in a layer's folder, is part of the layer.
func IsLayerFile(name string) bool { return belongsToLayer(name) }
