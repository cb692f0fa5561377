#!/bin/sh
sh greet.sh world | grep -q "^Hello, world" && echo "1 test passed"
