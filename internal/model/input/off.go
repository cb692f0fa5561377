package input

// IsOff reports whether any switch has stopped the gates.
func (in *Input) IsOff() bool { return in.Settings.Off != "" || in.IsSessionOff() }

// IsSessionOff reports whether the session's own switch has.
func (in *Input) IsSessionOff() bool { return in.Evidence.Session["switches"]["off"] != nil }
