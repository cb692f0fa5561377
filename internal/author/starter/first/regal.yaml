# Regal's settings for a layer of skillgate. The folder skillgate/ is a copy of the library, which Regal reads but should not judge.
rules:
  idiomatic:
    # A layer's modules lie side by side.
    directory-package-mismatch:
      level: ignore
    # skillgate finds the rules by their names.
    no-defined-entrypoint:
      level: ignore
  imports:
    # Regal does not read data files. `skillgate check` finds the references that lead nowhere.
    unresolved-import:
      level: ignore
    unresolved-reference:
      level: ignore
ignore:
  files:
    - skillgate/
