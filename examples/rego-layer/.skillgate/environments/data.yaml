staging:
  maxApplies: 5
production:
  maxApplies: 1
  check: smoke
