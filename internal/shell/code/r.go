package code

var rLoaders = map[string]bool{"library": true, "require": true, "requireNamespace": true, "loadNamespace": true, "p_load": true}

func scanR(usage *Usage, source string) {
	t := tokenize(syntaxes[R], source)
	defined := map[string]bool{}
	for i, current := range t {
		if current.kind != name {
			continue
		}
		switch qualified := t.isAny(i-1, ":: :::"); {
		case t.isAny(i+1, ":: :::"):
			usage.Imports = append(usage.Imports, current.value)
		case (t.is(i+1, "<-") || t.is(i+1, "=")) && t.is(i+2, "function"):
			defined[current.value] = true
		case !t.is(i+1, "("):
		case rLoaders[current.value]:
			usage.Imports = append(usage.Imports, rLoaded(t, i+2)...)
		case qualified:
			usage.Calls = append(usage.Calls, t.at(i-2).value+"."+current.value)
		case !defined[current.value]:
			usage.Calls = append(usage.Calls, current.value)
		}
	}
}

// rLoaded reads the packages among a loader's arguments: those before the first named option.
func rLoaded(t tokens, i int) (packages []string) {
	if t.is(i, "package") && t.is(i+1, "=") {
		i += 2
	}
	for ; (t.at(i).kind == name || t.at(i).kind == text) && !t.is(i+1, "="); i += 2 {
		packages = append(packages, t[i].value)
		if !t.is(i+1, ",") {
			break
		}
	}
	return packages
}
