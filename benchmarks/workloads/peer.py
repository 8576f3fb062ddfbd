"""Runs a workload with no platform: says when it has loaded, then answers each line of stdin with a line."""

import json
import runpy
import sys

main = runpy.run_path(sys.argv[1])["main"]
print("loaded", flush=True)
for line in sys.stdin:
    print(json.dumps(main(json.loads(line))), flush=True)
