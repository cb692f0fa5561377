project:
  roots:
    - rego
rules:
  style:
    # Messages for the agent are kept whole, so that they can be searched for.
    line-length:
      level: error
      max-line-length: 160
    # Rules read the input and their package's other rules; functions do too.
    external-reference:
      level: ignore
  imports:
    # These are the tables in data.json files, which Regal does not read.
    unresolved-reference:
      level: error
      except-paths:
        - data.skillgate.gates.*.*
        - data.skillgate.gates.*.route.expects
        - data.skillgate.lib.*.*
        - data.skillgate.main.sessionless
        - data.skillgate.lib.host.phrases.*
        - data.skillgate.gates.guard.protects.*.*
